import json
import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("OPGAUGE_PROGRAM", ROOT / "build" / "opgauge"))

not_under_sanitizers = pytest.mark.skipif(
    bool(os.environ.get("OPGAUGE_SANITIZE")), reason="a sanitizer changes what this test observes"
)

needs_python = pytest.mark.skipif(
    bool(os.environ.get("OPGAUGE_SANITIZE")), reason="Python cannot load a sanitized library"
)

ADD_TEMPLATE = """
#define _GNU_SOURCE 1
#include <opgauge/plugin.h>
#include <assert.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
{top}
int opgauge_run(const opgauge_call* call) {{
  static long calls;
  float* a = (float*)call->inputs[0].data;
  float* b = (float*)call->inputs[1].data;
  float* c = (float*)call->outputs[0].data;
  const int64_t n = opgauge_element_count(call->outputs);
  ++calls;
  for (int64_t i = 0; i < n; ++i) c[i] = a[i] + b[i];
  {then}
  return 0;
}}
"""


def refuse_constant(name):
    raise AssertionError(f"{name} is not JSON")


def by_label(case):
    return {one["impl"]: one for one in case["results"]}


def statuses(results):
    """With the message of any that is not ok, so that a failed comparison shows it."""
    return {
        label: "ok" if one["status"] == "ok" else f"{one['status']}: {one['message']}"
        for label, one in results.items()
    }


def functions(file, *names):
    """Options that enter a file's functions under their own names."""
    return [f"--impl={name}={file}:{name}" for name in names]


class Opgauge:
    """Runs the program in a folder of the test's own."""

    def __init__(self, folder):
        self.folder = folder
        self.env = {**os.environ, "OPGAUGE_CACHE_DIR": str(folder / "cache")}
        self.env["OPGAUGE_HISTORY_DIR"] = str(folder / "history")
        self.env["OPGAUGE_LOCK_DIR"] = str(folder / "locks")
        self.env["VIRTUAL_ENV"] = sys.prefix
        # The tests' kernels crash on purpose, and vendors' libraries keep what they allocate.
        self.env["ASAN_OPTIONS"] = "handle_segv=0:detect_leaks=0"
        self.env["TSAN_OPTIONS"] = "handle_segv=0:atexit_sleep_ms=0"

    def start(self, *arguments, env=None, prefix=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.Popen(
            [*prefix, PROGRAM, *arguments],
            cwd=self.folder,
            env={**self.env, **(env or {})},
            encoding="utf-8",
            **options,
        )

    def run(self, *arguments, status=0, **options):
        with self.start(*arguments, **options) as process:
            try:
                out, err = process.communicate(timeout=300)
            finally:
                process.kill()
        assert process.returncode == status, f"{out}\n{err}"
        return subprocess.CompletedProcess(arguments, status, out, err)

    def compare(self, *arguments, **options):
        """The JSON report. No test here asserts on speed, so none waits for a verdict."""
        done = self.run("compare", "--format=json", "--max-time=0.01", *arguments, **options)
        assert done.stderr == ""
        return json.loads(done.stdout, parse_constant=refuse_constant)

    def race_add(self, *implementations, more=(), **options):
        """The results of one small add, by label."""
        impls = [f"--impl={one}" for one in implementations]
        return self.race("add", "--shape=4x25", *impls, *more, **options)

    def race(self, *arguments, **options):
        """The results of the first case, by label."""
        return by_label(self.compare(*arguments, **options)["cases"][0])

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text))
        return name

    def add_kernel(self, name="kernel.c", then="", top=""):
        """A right float32 add that goes on to do `then`."""
        return self.write(name, ADD_TEMPLATE.format(top=top, then=then))


@pytest.fixture
def opgauge(tmp_path):
    return Opgauge(tmp_path)


@pytest.fixture
def without_python(opgauge):
    """An environment whose interpreter does not work."""
    (opgauge.folder / "broken/bin").mkdir(parents=True)
    (opgauge.folder / "broken/bin/python").symlink_to(shutil.which("false"))
    opgauge.env["VIRTUAL_ENV"] = str(opgauge.folder / "broken")


@pytest.fixture
def package(monkeypatch):
    """Lets a test import the Python package's modules from the source."""
    monkeypatch.syspath_prepend(ROOT / "python")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
