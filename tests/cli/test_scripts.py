"""How the scripts get packages, against stand-ins for the system's tools, and what they build."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import ROOT

PACKAGES = "here command:sh\ngone command:no-such-tool\nextra optional:no/such.h"


@pytest.fixture
def need_packages(tmp_path):
    for tool in ("dirname", "readlink", "grep", "env", "sh"):
        (tmp_path / tool).symlink_to(shutil.which(tool))

    def run(**stand_ins):
        for name, body in stand_ins.items():
            tool = tmp_path / name.replace("_", "-")
            tool.write_text(f"#!/bin/sh\n{body}\n")
            tool.chmod(0o755)
        script = 'set -euo pipefail; source "$0"; need_packages "$1"'
        command = [shutil.which("bash"), "-c", script, ROOT / "scripts" / "lib.sh", PACKAGES]
        done = subprocess.run(
            command, env={"PATH": str(tmp_path)}, capture_output=True, text=True, check=False
        )
        assert done.stdout == ""
        return done

    return run


DEBIAN = {
    "apt_get": 'echo "apt-get $*"',
    "dpkg_query": "echo installed here",
    "sudo": 'echo SUDO; "$@"',
}


@pytest.mark.parametrize("user", [0, 1000])
def test_only_what_is_missing_is_installed_and_sudo_only_when_needed(need_packages, user):
    done = need_packages(**DEBIAN, id=f"echo {user}")
    assert done.returncode == 0
    assert "installing with apt-get: gone extra\n" in done.stderr
    assert "--no-install-recommends gone extra\n" in done.stderr
    assert ("SUDO" in done.stderr) == (user != 0)


def test_nothing_runs_when_nothing_is_missing(need_packages):
    everything = "for name in here gone extra; do echo installed $name; done"
    done = need_packages(**{**DEBIAN, "dpkg_query": everything}, id="echo 1000")
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "variables", "lacks"),
    [
        ("compare matmul --impl a=k.cpp --param a:x=1", {}, False),
        ("compare add --impl k.py", {}, True),
        ("compare add --impl=torch", {}, True),
        ("compare add --impl mine=library.ops:add", {}, True),
        ("compare add --impl k.py --python other", {}, False),
        ("compare add --impl k.py", {"VIRTUAL_ENV": "mine"}, False),
    ],
)
def test_torch_is_installed_only_for_a_run_that_needs_it(tmp_path, arguments, variables, lacks):
    script = 'source "$0"; BUILD=$PWD; python3() { false; }; lacks_python_for "$@"'
    command = [shutil.which("bash"), "-c", script, ROOT / "scripts" / "lib.sh", *arguments.split()]
    env = {"PATH": os.defpath, **variables}
    assert (subprocess.run(command, cwd=tmp_path, env=env, check=False).returncode == 0) == lacks


def test_another_distribution_gets_a_list(need_packages):
    done = need_packages()
    assert done.returncode == 2
    assert "missing: no-such-tool (Debian: gone)" in done.stderr
    assert "going on without no/such.h (Debian: extra)" in done.stderr
    assert "here" not in done.stderr


def test_a_first_build_uses_a_precompiled_header_only_at_its_own_level(tmp_path):
    """GCC 12 crashes otherwise, and the tests' own build has no such headers to show it."""
    subprocess.run(["cmake", "-GNinja", "-S", ROOT, "-B", tmp_path], check=True)
    levels = {}
    for entry in json.loads((tmp_path / "compile_commands.json").read_text()):
        if header := re.search(r"opgauge_\w+\.dir/cmake_pch", entry["command"]):
            levels.setdefault(header[0], set()).add(re.findall(r" -O\d", entry["command"])[-1])
    assert levels
    assert [header for header, seen in levels.items() if len(seen) > 1] == []
