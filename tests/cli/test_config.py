"""The configuration file: each key's effect, and its errors."""

import json
import os
import resource
from pathlib import Path

import pytest
from conftest import by_label, not_under_sanitizers

SAMPLE = Path(os.environ.get("OPGAUGE_TEST_DATA", "")) / "settings" / "operator_comparison.yaml"


def configured(opgauge, text, *arguments, **options):
    opgauge.write("opgauge.yaml", text)
    return opgauge.compare(*arguments, **options)


@pytest.mark.skipif(not SAMPLE.exists(), reason="OPGAUGE_TEST_DATA has no sample configuration")
def test_the_sample_runs_its_testing_section_unchanged(opgauge):
    done = opgauge.run(
        "compare", f"--config={SAMPLE}", "--impl=native", "--max-time=0.01", "--format=json"
    )
    report = json.loads(done.stdout)
    shapes = {
        "add": "{0}x{0}",
        "matmul": "{0}x{0}x{0}",
        "conv2d": "n=1,c=3,h={0},w={0},k=16,window=3,stride=1,pad=1",
    }
    assert [(case["op"], case["shape"], case["dtype"]) for case in report["cases"]] == [
        (op, shape.format(side), dtype)
        for op, shape in shapes.items()
        for side in (32, 256, 1024)
        for dtype in ("float32", "float16")
    ]
    for case in report["cases"]:
        [result] = case["results"]
        assert result["calls"] >= 100
        assert len(result["metrics"] | result["metrics_absent"]) == 5
    assert "INFO: add 32x32 float32: measuring" in done.stderr
    assert (opgauge.folder / ".operator_performance_cache").is_dir()


def test_init_writes_a_file_that_loads_and_never_replaces_one(opgauge):
    assert json.loads(opgauge.run("init", "--format=json").stdout)["files"] == [
        "opgauge.yaml",
        "templates/report.txt.j2",
        "templates/report.json.j2",
    ]
    assert "# The least number of timed calls" in (opgauge.folder / "opgauge.yaml").read_text()
    assert len(opgauge.compare("--impl=native")["cases"]) == 4
    assert "already exists" in opgauge.run("init", status=2).stderr
    opgauge.run("init", "--force")


def test_options_override_the_file(opgauge):
    text = """
        benchmark: {iterations: 7, dtypes: [float16, bfloat16]}
        advanced: {random_seed: 5, precision: low, benchmark_mode: cpu_time}
        optional_params: {native: {kc: 8}}
        report: {default_format: csv}
        """
    report = configured(opgauge, text, "matmul", "--shape=8x9", "--impl=native")
    wanted = {"seed": 5, "iterations": 7, "precision_percent": 10, "timer": "cpu_time"}
    assert wanted.items() <= report["settings"].items()
    assert [case["dtype"] for case in report["cases"]] == ["float16", "bfloat16"]
    assert report["cases"][0]["shape"] == "8x9x9"
    assert report["cases"][0]["results"][0]["parameters"] == {"kc": "8"}

    flags = ["--seed=6", "--dtype=float32", "--timer=wall_time", "--param=native:kc=16"]
    report = opgauge.compare("matmul", "--shape=8x9", "--impl=native", *flags)
    assert (report["settings"]["seed"], report["settings"]["timer"]) == (6, "wall_time")
    [case] = report["cases"]
    assert (case["shape"], case["results"][0]["parameters"]) == ("8x9x9", {"kc": "16"})
    [case] = opgauge.compare("pool2d", "--shape=8x9", "--impl=onednn", "--dtype=float32")["cases"]
    assert case["shape"] == "n=1,c=3,h=8,w=9,window=3,stride=3,pad=1,reduce=max"
    assert opgauge.run("compare", "add", "--shape=4", "--impl=onednn").stdout.startswith("op,shape")


def test_cpu_time_leaves_out_sleep(opgauge):
    source = opgauge.add_kernel(then="usleep(5000);")
    times = [
        opgauge.race_add(source, more=[f"--timer={one}"])[source]["min_ms"]
        for one in ("cpu_time", "wall_time")
    ]
    assert times[0] < 5 <= times[1]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("benchmrk: {}", "opgauge.yaml, line 1: unknown key 'benchmrk'; did you mean 'benchmark'?"),
        (
            "cache:\n  expiraton: 1",
            "line 2: cache: unknown key 'expiraton'; did you mean 'expiration'?",
        ),
        ("benchmark:\niterations: 5", "did you mean 'benchmark.iterations'? Check its indentation"),
        ("benchmark: {iterations: many}", "benchmark.iterations: expected a whole number"),
        ("benchmark: {dtypes: [flaot32]}", "did you mean 'float32'?"),
        ("benchmark: 5", "expected keys such as 'benchmark.iterations'"),
        ("metrics: [memory_usage_gb]", "did you mean 'memory_usage_mb'?"),
        ("cache: {enabled: maybe}", "expected true or false"),
        ("cache: {enabled: true, Enabled: false}", "'enabled' is given twice"),
        ("testing: {test_shapes: {a: [4, 0]}}", "testing.test_shapes: expected a whole number"),
        ("integration: {api: {port: 99999}}", "integration.api.port"),
        ("visualization: {charts: [pie]}", "unknown chart 'pie'"),
        ("report: {default_format: jsno}", "report.default_format: unknown format 'jsno'"),
        ("optional_params: {tritn: {a: 1}}", "did you mean 'triton'?"),
        ("discovery: {directories: {native: here}}", "the name of a built-in back end"),
        ("advanced: {benchmark_mode: cuda_time}", "needs an accelerator"),
        (
            "integration: {ci: {enabled: true, output_file: no/such.json}}",
            "cannot write 'no/such.json'",
        ),
        ("- a list", "expected keys such as 'benchmark'"),
        ("cache:\n\tenabled: true", "indent with spaces, not tabs"),
        ("cache:\u00a0\n  enabled: true", "a no-break space"),
        ("a: [", "opgauge.yaml, line"),
    ],
)
def test_a_mistake_is_named_with_its_place(opgauge, text, words):
    opgauge.write("opgauge.yaml", text)
    assert words in opgauge.run("compare", "add", status=2).stderr


def test_a_file_as_windows_saves_it(opgauge):
    text = "Advanced:\r\n\r\n  Random_Seed: 9\r\n  Precision: LOW\r\ncache:\r\n  enabled: No\r\n"
    (opgauge.folder / "opgauge.yaml").write_text(text, encoding="utf-16", newline="")
    assert opgauge.compare("add", "--shape=4", "--impl=native")["settings"]["seed"] == 9


@pytest.mark.parametrize(
    ("enabled", "threshold", "status"), [(True, 1, 1), (True, 60000, 0), (False, 1, 0)]
)
def test_the_gate(opgauge, enabled, threshold, status):
    source = opgauge.add_kernel(then="usleep(1100);")
    keys = {"enabled": enabled, "output_file": "ci.json", "fail_threshold_ms": threshold}
    text = json.dumps({"integration": {"ci": keys}})
    report = configured(opgauge, text, "add", "--shape=4", f"--impl={source}", status=status)
    assert (opgauge.folder / "ci.json").exists() == enabled
    if enabled:
        assert json.loads((opgauge.folder / "ci.json").read_text()) == report
        assert [one["impl"] for one in report["gate"]["over"]] == [source] * status


BUSY_AT_FIRST = """
int opgauge_prepare(opgauge_call* call) {
  FILE* log = fopen(opgauge_parameter(call, "log", ""), "a");
  fputc('.', log);
  const long starts = ftell(log);
  fclose(log);
  return starts <= atoi(opgauge_parameter(call, "busy", "0")) ? OPGAUGE_BUSY : OPGAUGE_OK;
}"""


def test_only_a_busy_device_is_retried(opgauge):
    right = opgauge.add_kernel("right.c", top=BUSY_AT_FIRST)
    wrong = opgauge.add_kernel("wrong.c", top=BUSY_AT_FIRST, then="c[0] = 9;")
    opgauge.write(
        "opgauge.yaml",
        "error_handling: {max_retries: 2, retry_delay: 0.01, continue_on_error: true}",
    )
    entries = {"recovers": (right, 2), "stays_busy": (right, 999), "wrong": (wrong, 0)}
    arguments = [
        word
        for name, (source, busy) in entries.items()
        for word in (f"--impl={name}={source}", f"--param={name}:log={name},busy={busy}")
    ]
    done = opgauge.run(
        "compare", "add", "--shape=4", "--shape=5", "--format=json", *arguments, status=1
    )
    first, _ = map(by_label, json.loads(done.stdout)["cases"])
    found = [(one["status"], one.get("retries")) for one in first.values()]
    assert found == [("ok", 2), ("failed", 2), ("wrong", None)]
    assert (opgauge.folder / "wrong").read_text() == "..", "once for each case"
    assert "WARNING: recovers and stays_busy met a busy device; retry 2 of 2" in done.stderr


@not_under_sanitizers
def test_meters_give_a_value_or_a_reason(opgauge):
    hungry = opgauge.add_kernel(
        then="static char* kept; if (!kept) memset(kept = malloc(50e6), 1, 50e6);",
        top="#pragma GCC optimize 0",
    )
    text = """metrics: [execution_time_ms, throughput_ops_per_sec, memory_usage_mb,
        npu_utilization_percent, power_consumption_w]"""
    opgauge.write("opgauge.yaml", text)
    results = opgauge.race_add("native", hungry)
    metrics, absent = results[hungry]["metrics"], results[hungry]["metrics_absent"]
    assert metrics["throughput_ops_per_sec"] == pytest.approx(1e3 / metrics["execution_time_ms"])
    assert (
        results["native"]["metrics"]["memory_usage_mb"] < 5 < 49 < metrics["memory_usage_mb"] < 55
    )
    assert "the device is the CPU" in absent["npu_utilization_percent"]
    assert metrics.get("power_consumption_w", 0) > 0 or "RAPL" in absent["power_consumption_w"]
    assert (
        "No npu_utilization_percent: "
        in opgauge.run("compare", "add", "--shape=4", "--impl=native").stdout
    )


@not_under_sanitizers
def test_tensors_that_each_take_a_sixth_of_memory_are_checked_in_pieces(opgauge):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (6 * 96 << 20, 6 * 96 << 20))

    wrong = opgauge.add_kernel(then="c[n - 7] = 9;")
    arguments = ["add", "--shape=24x1024x1024", "--threads=1", "--impl=native", f"--impl={wrong}"]
    results = opgauge.race(*arguments, preexec_fn=limit, status=1)
    assert results["native"]["status"] == "ok"
    assert "1 of 25165824 elements" in results[wrong]["message"]


def test_a_trial_that_met_a_busy_device_is_repeated(opgauge):
    source = opgauge.add_kernel(top=BUSY_AT_FIRST)
    opgauge.write("opgauge.yaml", "error_handling: {max_retries: 2, retry_delay: 0}")
    space = opgauge.write("space.yaml", "{parameters: {log: [a, b], busy: [2]}, default: {log: a}}")
    options = (f"--impl={source}", f"--space={space}", "--max-time=0.01", "--format=json")
    done = opgauge.run("tune", "add", "--shape=4", *options)
    assert [one["status"] for one in json.loads(done.stdout)["runs"][0]["trials"]] == ["ok", "ok"]
    assert done.stderr.count("met a busy device; retry 2 of 2") == 2
