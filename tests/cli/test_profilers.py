"""`profile` and `compare --profile`, with real torch and stand-ins for the vendors' programs."""

import json
import shutil
import signal
import sys
import time
from pathlib import Path

import pytest
from conftest import ROOT, needs_python
from profiles import keyed

VENDORS = {
    "msprof": "ascend-raw",
    "rocprofv3": "rocprofv3-kernel-trace",
    "nsys": "nsys-sqlite",
    "ncu": "ncu-raw",
}
WORDS = ["two words", "", "$(touch pwned); 'x'", "--help", "[a,b]", "--"]
ECHO = "import json, sys; print('hello'); json.dump(sys.argv[1:], open('words.json', 'w'))"


@pytest.fixture(autouse=True)
def _without_profilers(opgauge):
    """A PATH on which this machine's own are not."""
    (opgauge.folder / "bin").mkdir()
    opgauge.env["PATH"] = str(opgauge.folder / "bin")
    for name in ("ASCEND_TOOLKIT_HOME", "ROCM_PATH", "CUDA_HOME"):
        opgauge.env.pop(name, None)
    for program in ("sh", "sleep", "true"):
        (opgauge.folder / "bin" / program).symlink_to(shutil.which(program))


def install(opgauge, name, place="bin"):
    script = ROOT / "tests/cli/scripted/profiler.py"
    file = opgauge.write(
        f"{place}/{name}", f'#!/bin/sh\nexec "{sys.executable}" "{script}" {name} "$@"'
    )
    (opgauge.folder / file).chmod(0o755)


def profile(opgauge, *arguments):
    done = opgauge.run("profile", "--format=json", *arguments)
    return json.loads(done.stdout), done.stderr


def runs(opgauge):
    return [json.loads(line) for line in (opgauge.folder / "runs.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("name", VENDORS)
def test_the_profiler_that_is_here_gets_every_word_unchanged(opgauge, name):
    install(opgauge, name)
    found, said = profile(opgauge, "--", sys.executable, "-c", ECHO, *WORDS)
    assert (found["source"]["format"], found["executions"]) == (VENDORS[name], 20)
    assert json.loads((opgauge.folder / "words.json").read_text()) == WORDS
    assert not (opgauge.folder / "pwned").exists()
    assert "hello" in said
    assert f"profiling_results/{name}-" in said


def test_each_run_has_its_own_folder(opgauge):
    install(opgauge, "msprof")
    assert [profile(opgauge, "true", "--full")[0]["executions"] for _ in range(2)] == [20, 20]
    assert runs(opgauge)[0][1:] == ["true", "--full"]


def test_the_configuration_is_honoured_and_translated(opgauge):
    install(opgauge, "msprof", "cann")
    install(opgauge, "nsys")
    opgauge.write(
        "opgauge.yaml",
        """
        msprof:
          command: cann/msprof
          output_dir: ./elsewhere
          args:
            - --aic-metrics=ai_core_utilization,memory_usage
            - --system-metrics=cpu_usage,memory_usage
        """,
    )
    found, said = profile(opgauge, "--profiler-arg=--task-time", "--profiler-arg=l1", "--", "true")
    [(output, *options)] = runs(opgauge)
    assert output.startswith(f"--output={opgauge.folder}/elsewhere/msprof-")
    core = "--ai-core=on --aic-mode=task-based --aic-metrics=PipeUtilization --task-memory=on"
    assert " ".join(options) == f"{core} --host-sys=cpu,mem --task-time=l1 true"
    assert f"memory_usage is not valid for msprof; passing {core} instead" in said
    assert "passing --host-sys=cpu,mem instead" in said
    assert found["executions"] == 20


def test_the_users_arguments_replace_the_defaults(opgauge):
    install(opgauge, "ncu")
    profile(opgauge, "--profiler-arg=--set=full", "--", "true")
    assert runs(opgauge)[0][3:] == ["--clock-control", "none", "--set=full", "true"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "usage: opgauge profile"),
        (["--", "absent"], "'absent' is no program"),
        (["--profiler=nsys", "--", "true"], "nsys is not on the PATH"),
        (["--profiler=torch", "--", "true"], "runs only Python, and 'true' is not that"),
        (["--profiler=torch", "--", "absent.py"], "script 'absent.py': no such file"),
        (["--output-dir=a;b", "--", "true"], "which holds a ;"),
        (["--profiler-arg=--output=x", "--", "true"], "--output is set by opgauge"),
        (
            ["--profiler-arg=--system-metrics=disk", "--", "true"],
            "unknown value of --system-metrics",
        ),
        (["--chip=h10", "--", "true"], "h10"),
    ],
)
def test_mistakes_show_before_anything_runs(opgauge, arguments, message):
    install(opgauge, "msprof")
    assert message in opgauge.run("profile", *arguments, status=2).stderr
    assert not (opgauge.folder / "runs.jsonl").exists()


def test_without_a_profiler(opgauge):
    assert (
        "found none of msprof, rocprofv3, nsys and ncu"
        in opgauge.run("profile", "true", status=2).stderr
    )


@pytest.mark.parametrize(
    "setting", ["msprof: {retries: 1}\nerror_handling: {", "error_handling: {max_retries: 1, "]
)
def test_a_failed_run_is_repeated(opgauge, setting):
    install(opgauge, "rocprofv3")
    opgauge.write("opgauge.yaml", setting + "retry_delay: 0}")
    _, said = profile(opgauge, "sh", "-c", "test -f once || { : > once; exit 3; }")
    assert "exited with status 3" in said
    assert "retry 1 of 1" in said
    error = opgauge.run("profile", "sh", "-c", "exit 4", status=1).stderr
    assert "exited with status 4; what it recorded is in" in error
    assert len(runs(opgauge)) == 4


def is_running(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] not in "ZX"
    except OSError:
        return False


def test_the_timeout_ends_the_whole_group(opgauge):
    opgauge.write("bin/nsys", "#!/bin/sh\nsleep 600 &\necho $! > child\nwait")
    (opgauge.folder / "bin/nsys").chmod(0o755)
    opgauge.write("opgauge.yaml", "msprof: {timeout: 2}")
    assert "did not finish within 2 s" in opgauge.run("profile", "true", status=1).stderr
    child = int((opgauge.folder / "child").read_text())
    deadline = time.monotonic() + 30
    while is_running(child) and time.monotonic() < deadline:
        time.sleep(0.01)
    assert not is_running(child)


def test_ctrl_c_lets_the_profiler_save(opgauge):
    script = "trap 'echo x > $5.nsys-rep; exit' INT\necho ready\nwhile :; do sleep 0.05; done"
    opgauge.write("bin/nsys", "#!/bin/sh\n" + script)
    (opgauge.folder / "bin/nsys").chmod(0o755)

    def heed_interrupts():
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with opgauge.start("profile", "--retries=3", "true", preexec_fn=heed_interrupts) as process:
        assert process.stderr.readline() == "ready\n"
        process.send_signal(signal.SIGINT)
        assert "was interrupted; what it recorded is in" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert len(list(opgauge.folder.glob("profiling_results/*/profile.nsys-rep"))) == 1


@needs_python
@pytest.mark.parametrize("start", [["model.py"], ["python", "-u", "-m", "model"]])
def test_torch_profiles_a_script_on_the_cpu(opgauge, start):
    opgauge.write("sizes.py", "WIDTH = 64")
    opgauge.write(
        "model.py",
        """
        import sys, torch, sizes
        if __name__ == "__main__":
            for _ in range(int(sys.argv[1])):
                torch.mm(torch.ones(8, sizes.WIDTH), torch.ones(sizes.WIDTH, 8))
            sys.exit(0)
        """,
    )
    found, _ = profile(opgauge, "--", *start, "3")
    assert found["source"]["vendor"] == "cpu"
    assert keyed(found["host_operators"], "name")["aten::mm"]["count"] == 3


@pytest.mark.parametrize("name", VENDORS)
def test_compare_runs_each_implementation_under_the_profiler(opgauge, name):
    install(opgauge, name)
    results = opgauge.race_add("a=native", "b=native", more=["--profile"])
    assert results["a"]["profile"]["folder"] != results["b"]["profile"]["folder"]
    for result in results.values():
        [kernel] = result["profile"]["kernels"]
        assert (result["profile"]["profiler"], kernel["launches"]) == (name, 20)
        assert kernel["median_us"] == pytest.approx(10 if name == "msprof" else 5)


def test_compare_shows_the_counters(opgauge):
    install(opgauge, "msprof")
    text = opgauge.run(
        "compare", "add", "--shape=64", "--impl=native", "--max-time=0.01", "--profile"
    ).stdout
    assert "aic_mac 80%, aic_scalar 10%" in text


def test_a_profiler_that_fails_costs_no_result(opgauge):
    install(opgauge, "msprof")
    [result] = opgauge.race_add("native", more=["--profile", "--profiler-arg=--x=1"]).values()
    assert result["status"] == "ok"
    assert "unrecognized or repeated option '--x'" in result["profile"]["message"]


@needs_python
def test_compare_lists_torchs_operators(opgauge):
    opgauge.write("twice.py", "import torch\ndef run(a, b):\n    return a - b.neg()")
    results = opgauge.race_add("twice=twice.py:run", "native", more=["--profile"])
    seen = results["twice"]["profile"]
    launches = {kernel["name"]: kernel["launches"] for kernel in seen["kernels"]}
    assert launches == {"aten::neg": seen["calls"], "aten::sub": seen["calls"]}
    assert "sees only what runs through torch" in results["native"]["profile"]["message"]
