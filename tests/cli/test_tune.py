"""Tuning what runs. No test asserts on a speed that it does not script."""

import json
import signal
import time

import pytest
from conftest import ROOT, needs_python

QUICK = ("--format=json", "--max-time=0.01")
ADD = ("add", "--shape=1024", "--threads=1")
BENCH = ("--", "sh", "bench.sh", "{x}")


def tune(opgauge, *arguments, **options):
    return json.loads(opgauge.run("tune", *QUICK, *arguments, **options).stdout)["runs"]


def space(opgauge, text):
    return "--space=" + opgauge.write("space.yaml", text)


def outcomes(run, name):
    return {one["params"][name]: one["status"] for one in run["trials"]}


def test_a_source_s_faults_are_failed_trials_and_the_fastest_of_the_rest_wins(opgauge):
    source = opgauge.add_kernel(
        then="""
        if (MODE == 1) c[n / 2] = 0.5f;
        if (MODE == 2) raise(SIGSEGV);
        if (MODE == 3) pause();
        if (MODE != 5) usleep(MODE == 6 ? 20000 : 1000);
        """,
        top="#if MODE == 4\n#error too wide\n#endif",
    )
    modes = space(opgauge, "parameters: {MODE: range(7)}")
    more = ("--strategy=exhaustive", "--timeout=0.5", "--export=t4=t4.json", "--export=header=h.h")
    (run,) = tune(opgauge, *ADD, f"--impl={source}", modes, *more)
    assert list(outcomes(run, "MODE").values()) == [
        "ok",
        "wrong",
        "crashed",
        "timeout",
        "failed",
        "ok",
        "ok",
    ]
    assert [one["time_ms"] is None for one in run["trials"]] == [0, 1, 1, 1, 1, 0, 0]
    assert "too wide" in run["trials"][4]["message"]
    assert run["trials"][6]["dropped"]
    assert (run["best"]["params"], run["best"]["verdict"]) == ({"MODE": 5}, "faster")
    assert run["best"]["speedup_interval"][0] > 10
    results = json.loads((opgauge.folder / "t4.json").read_text())["results"]
    assert [one["invalidity"] for one in results[:5]] == [
        "correct",
        "correctness",
        "runtime",
        "timeout",
        "compile",
    ]
    assert "#define MODE 5\n" in (opgauge.folder / "h.h").read_text()


def test_a_hang_is_not_awaited_for_the_whole_timeout(opgauge):
    source = opgauge.add_kernel(then="if (HANG) pause();")
    (run,) = tune(opgauge, *ADD, f"--impl={source}", space(opgauge, "HANG: [0, 1]"))
    assert run["trials"][1]["status"] == "timeout"
    assert " 5 s" in run["trials"][1]["message"]


def test_one_configuration_s_output_does_not_cover_for_another_s(opgauge):
    source = opgauge.write(
        "half.c",
        """
        #include <opgauge/plugin.h>
        int opgauge_run(const opgauge_call* call) {
          const float *a = call->inputs[0].data, *b = call->inputs[1].data;
          float* c = call->outputs[0].data;
          for (int i = 512 * HALF; i < 512 * HALF + 512; ++i) c[i] = a[i] + b[i];
          return 0;
        }
        """,
    )
    halves = space(opgauge, "HALF: [0, 1]")
    (run,) = tune(opgauge, *ADD, f"--impl={source}", halves, "--export=header=h.h", status=1)
    assert (run["best"], outcomes(run, "HALF")) == (None, {0: "wrong", 1: "wrong"})
    assert all("512 of 1024 elements of c were never" in one["message"] for one in run["trials"])
    assert not (opgauge.folder / "h.h").exists()


def test_a_macro_that_could_have_no_effect_is_pointed_out(opgauge):
    source = opgauge.add_kernel(top="#define BLOCK 8")
    (run,) = tune(opgauge, *ADD, f"--impl={source}", space(opgauge, "BLOCK: [4]"), status=1)
    assert "put that within #ifndef BLOCK" in run["trials"][0]["message"]
    (run,) = tune(opgauge, *ADD, f"--impl={source}", space(opgauge, "BLOCKY: [4]"))
    assert run["warnings"] == ["kernel.c and its headers never mention BLOCKY."]


def compiler(opgauge, version, then=""):
    opgauge.write("version", version)
    if not (opgauge.folder / "mycc").exists():
        script = f'#!/bin/sh\n[ "$1" = --version ] && exec cat version\n{then}\nexec cc "$@"\n'
        (opgauge.folder / opgauge.write("mycc", script)).chmod(0o755)
    return {"CC": "./mycc"}


def test_nothing_is_compiled_during_a_timing(opgauge):
    env = compiler(opgauge, "1", 'touch "busy.$$"; cc "$@"; done=$?; rm "busy.$$"; exit $done')
    source = opgauge.add_kernel(
        top="#include <glob.h>", then='glob_t g; if (!glob("busy.*", 0, 0, &g)) return X;'
    )
    (run,) = tune(opgauge, *ADD, f"--impl={source}", space(opgauge, "X: range(1, 7)"), env=env)
    assert list(outcomes(run, "X").values()) == ["ok"] * 6


def test_a_changed_header_compiler_or_machine_starts_afresh(opgauge):
    opgauge.write("own.h", "enum { kOne = X };")
    source = opgauge.add_kernel(top='#include "own.h"')

    def resumed(*more, version="1", env=None):
        env = compiler(opgauge, version) | (env or {})
        (run,) = tune(opgauge, *ADD, f"--impl={source}", space(opgauge, "X: [1]"), *more, env=env)
        return run["resumed_trials"]

    assert [resumed(), resumed(), resumed("--no-cache")] == [0, 1, 0]
    assert resumed(version="2") == 0
    assert resumed("--threads=2") == 0
    assert resumed() == 1
    opgauge.write("own.h", "enum { kTwo = X };")
    assert resumed() == 0


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_the_same_command_resumes(opgauge, stop):
    script = "echo $1 >>log; [ $(sort -u log | wc -l) = 6 ] && mkdir halt && sleep 9; echo $1 ms"
    opgauge.write("bench.sh", script)
    arguments = (space(opgauge, "x: range(30, 1, -1)"), "--budget=14", *BENCH)
    with opgauge.start("tune", *QUICK, *arguments) as process:
        while not (opgauge.folder / "halt").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(stop)
        out, _ = process.communicate()
    if stop == signal.SIGINT:
        assert (process.returncode, len(json.loads(out)["runs"][0]["trials"])) == (130, 5)
    before = list(dict.fromkeys(map(int, (opgauge.folder / "log").read_text().split())))[:5]
    (run,) = tune(opgauge, *arguments)
    tried = [one["params"]["x"] for one in run["trials"]]
    assert (run["resumed_trials"], tried[:5], len(set(tried))) == (5, before, 14)


def test_a_command_gets_its_values_as_words_and_variables(opgauge):
    opgauge.write(
        "bench.sh",
        """
        [ "$1" = "$x" ] || exit 9
        case $1 in
          slow) echo "time: 0.004 s" ;;
          '$(touch pwned); a b') echo "1500 us" ;;
          mute) echo done ;;
          crash) kill -SEGV $$ ;;
          hang) exec sleep 9 ;;
        esac
        """,
    )
    values = space(opgauge, 'x: [slow, "$(touch pwned); a b", mute, crash, hang]')
    (run,) = tune(opgauge, values, "--strategy=exhaustive", "--timeout=0.5", *BENCH)
    assert list(outcomes(run, "x").values()) == ["ok", "ok", "failed", "crashed", "timeout"]
    assert run["best"]["time_ms"] == pytest.approx(1.5)
    assert run["best"]["speedup_interval"] == pytest.approx([4 / 1.5] * 2)
    assert not (opgauge.folder / "pwned").exists()


def test_equal_configurations_under_noise_tie_and_the_default_stays(opgauge):
    # The second is lucky in its trial, and in the final race each is ahead as often.
    opgauge.write(
        "bench.sh",
        """
        echo >>log$1; n=$(wc -l <log$1)
        if [ $1 = 2 ] && [ $n -le 3 ]; then echo 0.9; else echo $((95 + (n + $1) % 2 * 10))e-2; fi
        """,
    )
    (run,) = tune(opgauge, space(opgauge, "x: [1, 2]"), *BENCH)
    assert run["trials"][1]["time_ms"] < run["trials"][0]["time_ms"]
    best = run["best"]
    assert (best["params"], best["is_default"], best["ties_with"]) == ({"x": 1}, True, ["trial 2"])
    text = opgauge.run("tune", "--max-time=0.01", "--space=space.yaml", *BENCH).stdout
    assert "a tie: nothing is shown to beat the default" in text


def test_a_finalist_that_fails_in_the_race_does_not_win(opgauge):
    opgauge.write(
        "bench.sh", "echo >>log$1; [ $1 -lt 5 ] && [ $(wc -l <log$1) -gt 3 ] && exit 1; echo $1"
    )
    (run,) = tune(opgauge, space(opgauge, "x: [9, 1, 2, 3, 4, 5]"), *BENCH)
    assert run["best"]["params"] == {"x": 5}
    assert [one["status"] for one in run["finalists"]] == ["ok"] * 2 + ["failed"] * 4


def test_each_size_has_a_winner_or_all_share_one(opgauge):
    times = (
        "8:1) echo 1;; 8:2) echo 1.1;; 8:3) echo 3;; 99:1) echo 300;; 99:2) echo 110;; *) echo 100"
    )
    opgauge.write("bench.sh", f"case $shape:$1 in {times};; esac")
    arguments = ("add", "--shape=8", "--shape=99", space(opgauge, "x: [1, 2, 3]"))
    runs = tune(opgauge, *arguments, "--metric=bandwidth", *BENCH)
    assert [(one["shape"], one["best"]["params"]["x"]) for one in runs] == [("8", 1), ("99", 3)]
    assert runs[0]["best"]["bandwidth_gbs"] == pytest.approx(3 * 8 * 4 / 1e6)
    assert runs[1]["warm_start_trials"] > 0
    (run,) = tune(opgauge, *arguments, "--one-kernel", *BENCH)
    assert (run["best"]["params"], run["best"]["times_ms"]) == ({"x": 2}, pytest.approx([1.1, 110]))
    assert (
        "holds one search"
        in opgauge.run("tune", "--format=t4", *arguments, *BENCH, status=2).stderr
    )


def test_a_budget_of_time_ends_the_search(opgauge):
    opgauge.write("bench.sh", "echo $1")
    (run,) = tune(opgauge, space(opgauge, "x: range(1, 60000)"), "--budget=0.3s", *BENCH)
    assert run["stopped_by"] == "time"


@needs_python
def test_a_python_function_gets_keywords(opgauge):
    opgauge.write("ref.py", "def double(x):\n    return 2 * x\n")
    opgauge.write(
        "mine.py",
        """
        import time

        def double(x, *, factor, lazy, word):
            assert word == "fixed"
            if lazy is True:
                time.sleep(0.003)
            return factor * x
        """,
    )
    (run,) = tune(
        opgauge,
        *("double", "--reference=ref.py", "--input=64:float32", "--impl=m=mine.py"),
        *(space(opgauge, "{factor: [2, 2.5], lazy: [true, false]}"), "--param=m:word=fixed"),
    )
    assert outcomes(run, "factor") == {2: "ok", 2.5: "wrong"}
    assert (run["best"]["params"], run["best"]["verdict"]) == (
        {"factor": 2, "lazy": False},
        "faster",
    )


@pytest.mark.parametrize(
    ("op", "shape"),
    [
        ("add", "300x40"),
        ("matmul", "m=37,n=50,k=130,batch=2,trans=NT"),
        ("conv2d", "n=2,c=8,h=9,w=9,k=12,window=3,pad=1"),
        ("conv2d", "c=16,h=12,w=12,k=16,groups=16,window=3"),
        ("pool2d", "c=20,h=19,w=19,window=3,stride=2"),
        ("pool3d", "c=4,d=6,h=6,w=6,window=2,reduce=avg"),
    ],
)
def test_every_native_kernel_is_right_all_over_its_space(opgauge, op, shape):
    (run,) = tune(opgauge, op, f"--shape={shape}", "--threads=2", "--strategy=random", "--budget=8")
    assert [one["status"] for one in run["trials"]] == ["ok"] * 8
    assert run["finalists"][0]["trial"] == 1


def test_native_takes_its_stored_winner_and_says_so(opgauge):
    problem = ("matmul", "--shape=48", "--threads=1")

    def native(*more, **options):
        return opgauge.race(*problem, "--impl=native", "--cache", *more, **options)["native"]

    assert "tuned" not in native()
    (run,) = tune(opgauge, *problem, "--budget=3")
    assert run["stored"]
    tuned = native()
    assert tuned["tuned"]
    assert tuned["message"].startswith("tuned for this size and machine; ran with")
    assert tuned["parameters"] == {name: str(one) for name, one in run["best"]["params"].items()}
    assert native()["tuned"]
    for other in (["--no-tuned"], ["--param=native:kc=16"], ["--threads=2"], ["--dtype=float16"]):
        assert "tuned" not in native(*other)
    assert "tuned" not in native(env={"OPGAUGE_ISA": "portable"})


def test_a_store_that_cannot_be_used_loses_no_result(opgauge):
    opgauge.write("cache/tuning.sqlite", "not a database, but long enough to be looked at")
    done = opgauge.run("tune", *QUICK, *ADD, "--budget=2")
    assert "cannot be resumed" in done.stderr
    (run,) = json.loads(done.stdout)["runs"]
    assert (len(run["trials"]), run["stored"]) == (2, False)


def test_the_example_tunes(opgauge):
    files = (f"--impl={ROOT}/examples/tiled.c", f"--space={ROOT}/examples/tiled.yaml")
    (run,) = tune(opgauge, "matmul", "--shape=240x240x40", *files, "--budget=2", "--threads=1")
    assert [one["status"] for one in run["finalists"]] == ["ok"] * 3


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ([], "name an operator, a command after --, or --replay FILE"),
        (["add", "--impl=kernel.c"], "give the parameters of kernel.c with --space FILE"),
        (["add", "--impl=native", "--impl=kernel.c"], "tune takes one implementation"),
        (["add", "--space=space.yaml"], "unknown parameter 'block'"),
        (["add", "--strategy=genetik"], "did you mean 'genetic'?"),
        (["--space=space.yaml", "--", "no-such-program"], "'no-such-program' is not found"),
        (["--space=space.yaml", "--", "echo", "{blok}"], "did you mean 'block'?"),
        (
            ["--space=space.yaml", "--metric=tflops", "--", "echo"],
            "the work of a call is not known",
        ),
    ],
)
def test_bad_usage(opgauge, arguments, words):
    opgauge.add_kernel()
    space(opgauge, "block: [1]")
    assert words in opgauge.run("tune", *arguments, status=2).stderr
