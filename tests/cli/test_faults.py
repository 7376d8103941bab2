"""Crashes, hangs, wrong results and interruptions."""

import json
import os
import signal
import time
from pathlib import Path

import pytest

# Hangs on any tensor of 64 elements, with a child of its own, once it has said who they are.
HANG_ON_64 = """if (n == 64) {
  pid_t child = fork();
  if (child != 0) {
    FILE* file = fopen("pids.new", "w");
    fprintf(file, "%d %d", getpid(), child);
    fclose(file);
    rename("pids.new", "pids");
  } else {
    alarm(20);
  }
  for (;;) pause();
}"""


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def start_hanging_run(opgauge, *more):
    source = opgauge.add_kernel(then=HANG_ON_64)
    shapes = ["--shape=8", "--shape=64", "--shape=128"]
    process = opgauge.start("compare", "add", *shapes, "--impl", source, "--format=json", *more)
    pids = opgauge.folder / "pids"
    wait_until(pids.exists)
    return process, [int(pid) for pid in pids.read_text().split()]


@pytest.mark.parametrize(
    ("then", "status", "words"),
    [
        ("raise(SIGSEGV);", "crashed", "was killed by SIGSEGV"),
        ("if (calls > 300) abort();", "crashed", "SIGABRT"),
        ('assert(n == 1 && "my check");', "crashed", "my check"),
        ("exit(0);", "crashed", "exited with status 0"),
        ("for (;;) pause();", "timeout", "timed out after 1 s in opgauge_run"),
        ("raise(SIGSTOP);", "timeout", "timed out"),
        ('return opgauge_say(call, 7, "no luck");', "failed", "returned 7: no luck"),
        ('if (write(3, "junk\\n", 5)) pause();', "failed", "descriptor 3"),
        ("c[26] += 0.001f;", "wrong", "the worst: c[1, 1]"),
        ("c[n] = 0;", "wrong", "past the end of c"),
        ("a[3] = 0;", "wrong", "changed its input a"),
        ("if (calls > 1) memset(c, 0, 4 * n);", "wrong", "wrong on a later one"),
    ],
)
def test_a_fault_is_named_and_the_others_are_still_measured(opgauge, then, status, words):
    results = opgauge.race_add(
        opgauge.add_kernel(then=then), "native", more=["--timeout=1"], status=1
    )
    assert results["kernel.c"]["status"] == status
    assert words in results["kernel.c"]["message"]
    assert not {"speedup", "time_ms", "verdict"} & results["kernel.c"].keys()
    assert (results["native"]["status"], results["native"]["speedup"]) == ("ok", 1)


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("__attribute__((constructor)) static void load(void) { abort(); }", "while loading"),
        ("int opgauge_prepare(opgauge_call* call) { abort(); }", "in opgauge_prepare"),
        ("void opgauge_release(opgauge_call* call) { abort(); }", "in opgauge_release"),
    ],
)
def test_a_crash_outside_the_kernel_says_where(opgauge, top, words):
    result = opgauge.race_add(opgauge.add_kernel(top=top), status=1)["kernel.c"]
    assert result["status"] == "crashed"
    assert words in result["message"]


def test_an_exception_is_a_failure_with_its_text(opgauge):
    source = opgauge.add_kernel(
        "k.cpp", 'throw std::runtime_error("no tile");', "#include <stdexcept>"
    )
    assert opgauge.race_add(source, status=1)[source]["message"] == "threw: no tile"


def test_the_timeout_is_for_one_call_and_not_for_a_batch(opgauge):
    source = opgauge.add_kernel(then="usleep(90000);")
    assert opgauge.race_add(source, more=["--timeout=0.175"])[source]["status"] == "ok"


@pytest.mark.parametrize(("flags", "cases"), [([], 2), (["--continue-on-error"], 3)])
def test_a_run_ends_after_the_faulty_case_unless_told_to_go_on(opgauge, flags, cases):
    source = opgauge.add_kernel(then="if (n == 16) abort();")
    shapes = ["--shape=8", "--shape=16", "--shape=32"]
    report = opgauge.compare("add", *shapes, "--impl", source, *flags, status=1)
    statuses = [case["results"][0]["status"] for case in report["cases"]]
    assert statuses == ["ok", "crashed", "ok"][:cases]
    assert report["cases"][1]["baseline"] is None
    assert report["cases_not_run"] == 3 - cases


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_prints_what_is_finished_and_leaves_nothing(opgauge, number):
    process, pids = start_hanging_run(opgauge)
    shared = Path(f"/proc/{pids[0]}/fd/4").readlink()
    process.send_signal(number)
    report = json.loads(process.communicate(timeout=30)[0])
    assert process.returncode == 128 + number
    assert report["interrupted"]
    assert [case["shape"] for case in report["cases"]] == ["8"]
    assert str(shared).startswith("/memfd:"), "memory with no name cannot outlive its users"
    wait_until(lambda: not any(map(is_alive, pids)))


def test_after_kill_9_the_file_has_the_finished_cases_and_the_worker_is_gone(opgauge):
    process, (worker, its_child) = start_hanging_run(opgauge, "--output=out.json")
    process.kill()
    wait_until(lambda: not is_alive(worker))
    os.kill(its_child, signal.SIGKILL)
    process.communicate()
    report = json.loads((opgauge.folder / "out.json").read_text())
    assert (len(report["cases"]), report["cases_not_run"]) == (1, 2)
