"""Earlier commits, --fail-if-slower, and the reports that CI reads. Verdicts on close times are
tested on a scripted clock, in tests/measure."""

import fcntl
import json
import subprocess
from xml.etree import ElementTree

import pytest
from conftest import by_label, needs_python, statuses

ADD = ("add", "--shape=4x25", "--threads=1")
HOSTILE = '<script>&"|\x01\uffff'


def git(opgauge, *words):
    author = ("-c", "user.name=opgauge", "-c", "user.email=opgauge@localhost")
    command = ["git", *author, *words]
    return subprocess.run(
        command, cwd=opgauge.folder, check=True, capture_output=True, text=True
    ).stdout


def commit(opgauge, *paths):
    git(opgauge, "init", "-q")
    git(opgauge, "add", *paths)
    git(opgauge, "commit", "-qm", "Add kernels")
    return git(opgauge, "rev-parse", "HEAD").strip()


def slow_and_quick(opgauge):
    return opgauge.add_kernel("slow.c", then="usleep(2000);"), opgauge.add_kernel("quick.c")


@pytest.mark.parametrize(
    ("header", "flags"), [('"../include/extra.h"', []), ("<extra.h>", ["--cflags=-Iinclude"])]
)
def test_an_earlier_commit_is_built_with_its_own_headers(opgauge, header, flags):
    opgauge.add_kernel("src/add.c", top=f"#include {header}", then="c[0] += EXTRA;")
    opgauge.write("include/extra.h", "#define EXTRA 0\n")
    old = commit(opgauge, "src", "include")
    opgauge.write("include/extra.h", "#define EXTRA 1\n")
    before = git(opgauge, "status", "--short", "src", "include")
    report = opgauge.compare(
        *ADD, "--impl=old=git:HEAD:src/add.c", "--check-only", *flags, status=1
    )
    found = {label: one["status"] for label, one in by_label(report["cases"][0]).items()}
    assert found == {"old": "ok", "src/add.c": "wrong"}
    assert old[:12] in report["environment"]["libraries"]["old"]
    assert git(opgauge, "status", "--short", "src", "include") == before


@needs_python
def test_an_earlier_commit_imports_its_own_neighbours(opgauge):
    opgauge.write("lib/__init__.py", "")
    opgauge.write("lib/extra.py", "EXTRA = 0\n")
    opgauge.write(
        "lib/ops/add.py", "from lib.extra import EXTRA\ndef add(a, b): return a + b + EXTRA\n"
    )
    commit(opgauge, "lib")
    opgauge.write("lib/extra.py", "EXTRA = 1\n")
    impls = ("--impl=old=git:HEAD:lib/ops/add.py:add", "--impl=new=lib/ops/add.py")
    results = opgauge.race(
        *ADD, *impls, "--check-only", env={"PYTHONPATH": str(opgauge.folder)}, status=1
    )
    assert statuses(results)["old"] == "ok"
    assert results["new"]["status"] == "wrong"


@pytest.mark.parametrize(
    ("what", "cause"),
    [
        ("git:nowhere:add.c", "has no commit 'nowhere'"),
        ("git:--all:add.c", "has no commit '--all'"),
        ("git:HEAD:later.c", "has no file later.c"),
    ],
)
def test_a_commit_or_file_that_is_not_there_is_named(opgauge, what, cause):
    commit(opgauge, opgauge.add_kernel("add.c"))
    opgauge.add_kernel("later.c")
    assert cause in opgauge.run("compare", *ADD, f"--impl={what}", status=2).stderr


def test_a_regression_trips_the_gate_after_a_second_race(opgauge):
    slow, quick = slow_and_quick(opgauge)
    impls = (f"--impl={quick}", f"--impl={HOSTILE}={slow}")
    exports = ("--export=junit=gate.xml", "--export=markdown=gate.md", "--export=text=gate.txt")
    report = opgauge.compare(*ADD, *impls, "--fail-if-slower=2%", *exports, status=1)
    assert report["gate"] == {
        "fail_if_slower_percent": 2,
        "fail_if_unclear": False,
        "outcome": "slower",
        "passed": False,
        "over": [],
    }
    finding = by_label(report["cases"][0])[HOSTILE]["gate"]
    assert finding["rechecked"]
    assert finding["slowdown_interval_percent"][0] > 2

    suite = ElementTree.parse(opgauge.folder / "gate.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures"), suite.get("errors")) == ("2", "1", "0")
    failed = suite.find("testcase[failure]")
    assert failed.get("classname") == '<script>&"|\\x01\ufffd'
    assert failed.find("failure").get("type") == "slower"

    comment = (opgauge.folder / "gate.md").read_text()
    assert comment.startswith("**The gate fails: 1 of 1 case is more than 2% slower.**")
    assert '| add 4x25 float32 | \\<script\\>\\&"\\|' in comment
    assert "confirmed in fresh workers" in (opgauge.folder / "gate.txt").read_text()


def test_a_gain_passes_and_a_gate_never_takes_a_cached_result(opgauge):
    impls = [f"--impl={one}" for one in slow_and_quick(opgauge)]
    opgauge.compare(*ADD, *impls, "--cache")
    report = opgauge.compare(*ADD, *impls, "--cache", "--fail-if-slower=2%", "--fail-if-unclear")
    assert report["gate"]["outcome"] == "passed"
    assert not report["cases"][0]["cached"]


def test_a_slowdown_that_does_not_come_back_does_not_trip_it(opgauge):
    """The kernel is slow only until the second case has begun."""
    then = (
        'if (n != 100) fclose(fopen("later", "w")); else if (access("later", F_OK)) usleep(5000);'
    )
    impls = (
        f"--impl={opgauge.add_kernel('old.c', then='usleep(1000);')}",
        f"--impl={opgauge.add_kernel('new.c', then=then)}",
    )
    report = opgauge.compare(*ADD, "--shape=7", *impls, "--fail-if-slower=2%")
    finding = by_label(report["cases"][0])["new.c"]["gate"]
    assert (finding["outcome"], finding["rechecked"]) == ("passed", True)


def test_nothing_to_compare_is_unclear_and_may_be_a_failure(opgauge):
    arguments = (*ADD, f"--impl={opgauge.add_kernel()}", "--fail-if-slower=2%")
    assert opgauge.run("compare", *arguments, "--max-time=0.01").stdout.startswith(
        "The gate cannot tell"
    )
    report = opgauge.compare(*arguments, "--fail-if-unclear", "--export=junit=gate.xml", status=1)
    assert (report["gate"]["outcome"], report["gate"]["passed"]) == ("unclear", False)
    assert (
        ElementTree.parse(opgauge.folder / "gate.xml").find(".//failure").get("type") == "unclear"
    )


def test_junit_tells_faults_apart_and_owns_up_to_cases_not_run(opgauge):
    impls = [
        opgauge.add_kernel("wrong.c", then="c[3] += 1;"),
        opgauge.add_kernel("crash.c", then="abort();"),
    ]
    done = opgauge.run(
        "compare",
        *ADD,
        "--shape=7",
        *(f"--impl={one}" for one in impls),
        "--format=junit",
        status=1,
    )
    found = [
        (one.get("classname"), one[0].tag, one[0].get("type"))
        for one in ElementTree.fromstring(done.stdout).iter("testcase")
    ]
    assert found == [
        ("wrong.c", "failure", "wrong"),
        ("crash.c", "error", "crashed"),
        ("opgauge", "error", "unfinished"),
    ]


def test_json_lines_give_each_case_once_and_then_a_summary(opgauge):
    arguments = (
        "compare",
        "add",
        "--shape=3..5",
        "--impl=native",
        "--check-only",
        "--format=jsonl",
    )
    lines = [json.loads(line) for line in opgauge.run(*arguments).stdout.splitlines()]
    assert [one.get("shape") for one in lines] == ["3", "4", "5", None]
    assert lines[0]["results"] == [lines[0]["results"][0] | {"impl": "native", "status": "ok"}]
    assert not {"time_ms", "verdict"} & lines[0]["results"][0].keys()
    assert lines[-1]["schema"] == "opgauge.summary/1"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--fail-if-slower=0.02"], "expected a percentage, as in 2%"),
        (["--fail-if-unclear"], "needs --fail-if-slower"),
        (["--fail-if-slower=2%", "--check-only"], "times nothing"),
        (["--export=junit"], "expected FORMAT=FILE"),
    ],
)
def test_bad_gates_are_refused(opgauge, arguments, cause):
    assert cause in opgauge.run("compare", *ADD, *arguments, status=2).stderr


def test_a_timing_waits_for_its_turn_and_a_check_does_not(opgauge):
    (opgauge.folder / "locks").mkdir()
    kernel = opgauge.add_kernel(then='if (calls == 1) fclose(fopen("called", "w"));')
    with (opgauge.folder / "locks/opgauge-cpu.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        opgauge.compare(*ADD, "--impl=native", "--check-only")
        opgauge.compare(*ADD, "--impl=native", env={"OPGAUGE_LOCK_DIR": "none"})
        waiting = opgauge.start(
            "compare", *ADD, f"--impl={kernel}", "--max-time=0.01", "--log-level=INFO"
        )
        assert any("another opgauge process has cpu" in line for line in waiting.stderr)
        assert not (opgauge.folder / "called").exists()
    waiting.communicate(timeout=60)
    assert waiting.returncode == 0


def test_the_calls_of_two_processes_never_interleave(opgauge):
    def start(mark):
        then = (
            f'FILE* log = fopen("calls", "a"); fputc({ord(mark)}, log); fclose(log); usleep(500);'
        )
        return opgauge.start(
            "compare",
            *ADD,
            f"--impl={opgauge.add_kernel(mark + '.c', then=then)}",
            "--max-time=0.01",
        )

    for process in [start("a"), start("b")]:
        process.communicate(timeout=120)
        assert process.returncode == 0
    calls = (opgauge.folder / "calls").read_text()
    assert calls.count("ab") + calls.count("ba") == 1
