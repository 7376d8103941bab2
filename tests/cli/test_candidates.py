"""A folder of kernels, judged one after another."""

import csv
import io
import json
import signal

import pytest
from conftest import needs_python, not_under_sanitizers

ADD = ("add", "--shape=4x25", "--threads=1", "--impl=native", "--max-time=0.01")


def judge(opgauge, *arguments, status=1):
    """The candidates' lines by name, and the last line."""
    done = opgauge.run("compare", "--candidates=k", "--format=jsonl", *arguments, status=status)
    assert done.stderr == ""
    *lines, last = map(json.loads, done.stdout.splitlines())
    assert last["schema"] == "opgauge.leaderboard/1"
    return {one["impl"]: one for one in lines}, last


def column(lines, key):
    return {name: one[key] for name, one in lines.items()}


def test_each_file_is_a_line_and_the_best_race_at_the_end(opgauge):
    opgauge.add_kernel("k/k2.c", then="usleep(2000);")
    opgauge.add_kernel("k/k10.c")
    opgauge.add_kernel("k/k11.c", then="if (n == 7) c[n - 1] = 0;")
    opgauge.add_kernel("k/k12.c", then="missing(;")
    opgauge.add_kernel("k/k13.c", then="abort();")
    opgauge.add_kernel("k/k14.c", then="pause();")
    for other in ("_shared.c", ".hidden.c", "notes.txt", "deeper/k.c"):
        opgauge.write(f"k/{other}", "")
    exports = [f"--export={name}=out.{name}" for name in ("text", "csv", "markdown", "junit")]
    lines, last = judge(opgauge, *ADD, "--shape=7", "--timeout=1", *exports)
    assert list(column(lines, "status").items()) == [
        ("k2.c", "ok"), ("k10.c", "ok"), ("k11.c", "wrong"), ("k12.c", "failed"),
        ("k13.c", "crashed"), ("k14.c", "timeout"),
    ]  # fmt: skip
    assert lines["k11.c"]["case"] == "add 7 float32"
    assert "[6]" in lines["k11.c"]["message"]
    assert "missing(;" in lines["k12.c"]["message"]
    assert [one["case"] for one in lines["k2.c"]["scores"]] == ["add 4x25 float32", "add 7 float32"]
    assert [(one["rank"], one["impl"], one["finalist"]) for one in last["leaderboard"]] == [
        (1, "k10.c", True),
        (2, "k2.c", True),
    ]
    assert last["counts"] == {
        "ok": 2,
        "wrong": 1,
        "crashed": 1,
        "timeout": 1,
        "failed": 1,
        "unsupported": 0,
    }
    assert [one["impl"] for one in last["cases"][0]["results"]] == ["native", "k10.c", "k2.c"]

    saved = {
        name: (opgauge.folder / f"out.{name}").read_text()
        for name in ("text", "csv", "markdown", "junit")
    }
    assert saved["text"].startswith("k10.c leads, at ")
    assert (
        "Of 6 candidates: 2 right, 1 wrong, 1 crashed, 1 timed out, 1 failed." in saved["markdown"]
    )
    assert [row["rank"] for row in csv.DictReader(io.StringIO(saved["csv"]))] == [
        "2",
        "1",
        "",
        "",
        "",
        "",
    ]
    assert 'tests="6" failures="1" errors="3"' in saved["junit"]


def test_a_finalist_that_fails_in_the_final_is_overturned(opgauge):
    """It is right only in its first worker, which is all that a heat has."""
    then = """static int is_first = -1;
      if (is_first < 0) { is_first = access("seen", F_OK) != 0; fclose(fopen("seen", "w")); }
      if (!is_first) c[0] += 1;"""
    opgauge.add_kernel("k/sly.c", then=then)
    opgauge.add_kernel("k/plain.c")
    lines, last = judge(opgauge, *ADD)
    assert lines["sly.c"]["status"] == "ok"
    assert [(one["impl"], one["status"]) for one in last["overturned"]] == [("sly.c", "wrong")]
    assert [one["impl"] for one in last["leaderboard"]] == ["plain.c"]
    assert judge(opgauge, *ADD)[0]["sly.c"]["status"] == "wrong"


def test_an_interrupted_run_resumes_and_judges_what_has_changed(opgauge):
    opgauge.write("k/extra.h", "#define EXTRA 0\n")
    opgauge.add_kernel("k/1.c")
    opgauge.add_kernel("k/2.c", top='#include "extra.h"', then="c[0] += EXTRA;")
    opgauge.add_kernel("k/3.c", then='while (access("go", F_OK)) usleep(1000);')
    arguments = (*ADD, "--check-only")
    with opgauge.start("compare", "--candidates=k", "--format=jsonl", *arguments) as process:
        assert [json.loads(process.stdout.readline())["impl"] for _ in range(2)] == ["1.c", "2.c"]
        process.send_signal(signal.SIGINT)
        last = json.loads(process.stdout.readline())
    assert (last["interrupted"], last["not_judged"]) == (True, 1)

    opgauge.write("go", "")
    lines, last = judge(opgauge, *arguments, status=0)
    assert column(lines, "resumed") == {"1.c": True, "2.c": True, "3.c": False}
    assert last["leaderboard"][0] == {"impl": "1.c", "file": "k/1.c"}
    opgauge.write("k/extra.h", "#define EXTRA 1\n")
    lines, _ = judge(opgauge, *arguments)
    assert column(lines, "resumed") == {"1.c": True, "2.c": False, "3.c": True}
    assert lines["2.c"]["status"] == "wrong"
    for change in ("--fresh", "--seed=1", "--shape=9"):
        assert not any(column(judge(opgauge, *arguments, change)[0], "resumed").values())


@not_under_sanitizers
def test_memory_and_time_are_capped(opgauge):
    opgauge.add_kernel(
        "k/greedy.c",
        top="void* volatile held;",
        then='held = malloc(1L << 30); if (!held) { fputs("out of memory", stderr); abort(); }',
    )
    opgauge.add_kernel(
        "k/modest.c",
        top="void* volatile held;",
        then="held = malloc(1L << 24); assert(held); free(held);",
    )
    opgauge.add_kernel("k/dawdler.c", then="usleep(900000);")
    lines, _ = judge(opgauge, *ADD, "--candidate-memory=256M", "--candidate-time=3")
    assert column(lines, "status") == {
        "dawdler.c": "timeout",
        "greedy.c": "crashed",
        "modest.c": "ok",
    }
    assert "may allocate 256" in lines["greedy.c"]["message"]
    assert "the 3 s that a candidate has in all" in lines["dawdler.c"]["message"]


@needs_python
def test_python_candidates_share_one_run_of_the_reference(opgauge):
    reference = """
        import torch
        def double(x):
            with open("runs", "a") as log:
                log.write(".")
            return 2 * x
    """
    opgauge.write("k/reference.py", reference)
    opgauge.write("k/_factor.py", "TWO = 2\n")
    problem = ("double", "--reference=k/reference.py", "--input=64", "--check-only")
    right = "import torch\nfrom _factor import TWO\ndef double(x): return x * TWO\n"

    def reference_runs(*more, status):
        opgauge.write("runs", "")
        lines, _ = judge(opgauge, *problem, *more, status=status)
        return lines, len((opgauge.folder / "runs").read_text())

    opgauge.write("k/a.py", right)
    _, for_one = reference_runs(status=0)
    opgauge.write("k/b.py", right)
    opgauge.write("k/c.py", "import torch\ndef double(x): return x.nothing\n")
    opgauge.write("k/d.py", "def double(x) return\n")
    opgauge.write("k/e.py", "import torch\ndef double(x): return torch.ones(1 << 30)\n")
    opgauge.write("k/f.py", right)
    lines, for_all = reference_runs("--candidate-memory=1G", status=1)
    assert for_all == for_one
    assert [name for name, one in lines.items() if one["status"] == "ok"] == [
        "a.py",
        "b.py",
        "f.py",
    ]
    assert "AttributeError" in lines["c.py"]["message"]
    assert "SyntaxError" in lines["d.py"]["message"]
    assert "may allocate 1" in lines["e.py"]["message"]

    assert all(column(reference_runs("--candidate-memory=1G", status=1)[0], "resumed").values())
    opgauge.write("k/reference.py", reference.replace("2 * x", "3 * x"))
    assert reference_runs("--candidate-memory=1G", status=1)[0]["a.py"]["status"] == "wrong"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add", "--candidates=nowhere"], "--candidates 'nowhere': No such file"),
        (["add", "--candidates=."], "holds no file that ends in"),
        (["add", "matmul", "--candidates=k"], "takes one operator"),
        (["add", "--shape=1..33", "--candidates=k"], "at most 32 cases"),
        (["add", "--candidates=k", "--candidate-memory=512"], "expected a size, as in 512M"),
        (["add", "--shape=7", "--candidates=k", "--impl=k/wrong.c"], "need a baseline that works"),
        (["add", "--fresh"], "are for --candidates"),
    ],
)
def test_bad_requests_name_their_cause(opgauge, arguments, cause):
    opgauge.add_kernel("k/wrong.c", then="c[0] += 1;")
    assert cause in opgauge.run("compare", *arguments, status=2).stderr
