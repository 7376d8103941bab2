"""The four formats, and where they go."""

import csv
import io
import json
import os
import pty

import pytest

QUICK = ["compare", "add", "--shape=64", "--max-time=0.01"]
AWKWARD = 'a"b,c\\d'


def test_json_keeps_the_contract(opgauge):
    report = opgauge.compare("matmul", "--shape=16x32x64", "--impl=a=native", "--impl=b=native")
    assert report["schema"] == "opgauge.compare/1"
    assert {"cpu", "threads", "compiler", "libraries"} <= report["environment"].keys()
    (case,) = report["cases"]
    assert (case["op"], case["shape"], case["dtype"]) == ("matmul", "16x32x64", "float32")
    assert case["baseline"] == "a"
    assert case["results"][0]["speedup"] == 1
    for one in case["results"]:
        times = [one[key] for key in ("min_ms", "p5_ms", "p25_ms", "time_ms", "p75_ms", "p95_ms")]
        assert times == sorted(times)
        assert one["tflops"] == pytest.approx(2 * 16 * 32 * 64 / one["time_ms"] / 1e9)
        assert one["bandwidth_gbs"] == pytest.approx(4 * (1024 + 2048 + 512) / one["time_ms"] / 1e6)
        shares = [one[key] / case["roofline"][key] for key in ("tflops", "bandwidth_gbs")]
        assert one["roofline_percent"] == pytest.approx(100 * max(shares))
        assert one["speedup_interval"][0] <= one["speedup"] <= one["speedup_interval"][1]
        assert one["verdict"] in ("faster", "slower", "same", "unclear")


def test_the_settings_are_recorded(opgauge):
    report = opgauge.compare("add", "--shape=999", "--cache-state=cold", "--threads=1", "--seed=7")
    assert (report["settings"]["cache_state"], report["settings"]["seed"]) == ("cold", 7)
    assert (report["environment"]["threads"], len(report["environment"]["cpus"])) == (1, 1)
    assert {one["status"] for one in report["cases"][0]["results"]} == {"ok"}


def test_a_seed_gives_the_same_inputs_again(opgauge):
    source = opgauge.add_kernel(then="c[0] = 5;")

    def message(seed):
        return opgauge.race_add(source, more=[f"--seed={seed}"], status=1)[source]["message"]

    assert message(1) == message(1) != message(2)


def test_awkward_labels_survive_strict_parsers(opgauge):
    labels = [AWKWARD, "算子\nline", "[x,y]", "k=4"]
    impls = [f"--impl={label}=native" for label in labels]
    report = json.loads(opgauge.run(*QUICK, *impls, "--format=json").stdout)
    assert [one["impl"] for one in report["cases"][0]["results"]] == labels
    text = opgauge.run(*QUICK, *impls, "--impl==cmd()=native", "--format=csv").stdout
    rows = list(csv.DictReader(io.StringIO(text), strict=True))
    assert [row["impl"] for row in rows] == [*labels, "'=cmd()"]
    assert all(float(row["time_ms"]) > 0 and None not in row for row in rows)


@pytest.mark.parametrize("name", ["text", "table", "json", "csv"])
def test_every_format_records_the_machine(opgauge, name):
    (opgauge.folder / ".info").mkdir()
    opgauge.write(".info/version", "6.4.1\n")
    env = {"ROCM_PATH": str(opgauge.folder)}
    environment = opgauge.compare("add", "--shape=1", "--impl=native", env=env)["environment"]
    report = opgauge.run(*QUICK, "--impl=native", f"--format={name}", env=env).stdout
    facts = [environment["cpu"], environment["compiler"], environment["libraries"]["native"]]
    assert all(fact in report.replace("\\", "") for fact in [*facts, "6.4.1", "thread"])


def test_text_leads_with_the_answer_then_a_table(opgauge):
    wrong = opgauge.add_kernel(then="c[0] = 9;")
    lines = opgauge.run(
        *QUICK, "--impl=native", f"--impl=mine={wrong}", status=1
    ).stdout.splitlines()
    assert lines[0].startswith("mine is wrong; native is right and takes ")
    assert lines[2] == "add 64 float32"
    assert lines[3].index("verdict") == lines[4].index("baseline") == lines[5].index("wrong")


@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_and_progress_are_for_terminals(opgauge, env, coloured):
    piped = opgauge.run(*QUICK, "--impl=native")
    assert "\x1b" not in piped.stdout
    assert piped.stderr == ""
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm", "NO_COLOR": "", **env}
    opgauge.run(*QUICK, "--impl=native", stdout=theirs, stderr=theirs, env=env)
    os.close(theirs)
    shown = os.read(ours, 4096).decode(errors="replace")
    os.close(ours)
    assert "] add 64 float32: " in shown
    assert ("\x1b[1mnative is right" in shown) == coloured


def test_output_goes_to_the_file_alone(opgauge):
    assert opgauge.run(*QUICK, "--impl=native", "--format=table", "--output=r.md").stdout == ""
    assert "| native | baseline |" in (opgauge.folder / "r.md").read_text()
    assert "matmul" in opgauge.run("list", "--format=csv", "--output=/dev/stdout").stdout


def test_a_full_disk_does_not_lose_the_measurement(opgauge):
    done = opgauge.run(*QUICK, "--impl=native", "--output=/dev/full", status=2)
    assert "'/dev/full': No space left" in done.stderr
    assert done.stdout.startswith("native is right")
