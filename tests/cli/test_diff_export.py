"""opgauge diff, opgauge export, and the example profile."""

import csv
import json
import sqlite3

import pytest
from conftest import ROOT
from profiles import (
    analyze,
    call,
    findings,
    kernel,
    keyed,
    op_summary,
    operator,
    report,
    step,
    write,
    write_trace,
)

EXAMPLE = ROOT / "examples" / "profile.json"


def steps_of(times, count):
    events = []
    for number in range(count):
        start = 1000 * number
        events.append(step(number, start, 1000))
        for name, time in times.items():
            events.append(kernel(name, start, time))
            start += time
    return events


def test_profiles_of_different_lengths_are_compared_by_the_step(opgauge):
    before = write_trace(opgauge, steps_of({"a": 100, "b": 50, "c": 20}, 2), "before.json")
    after = write_trace(opgauge, steps_of({"a": 60, "b": 80, "d": 5}, 5), "after.json")
    found = report(opgauge, "diff", before, after, "--fail-if-slower", "5%")
    assert found["scale"] == "per step"
    assert [
        (one["name"], one["verdict"], round(one["change_us"])) for one in found["operators"]
    ] == [
        ("a", "faster", -40),
        ("b", "slower", 30),
        ("c", "gone", -20),
        ("d", "new", 5),
    ]
    strict = report(
        opgauge, "diff", before, after, "--fail-if-slower=5", "--per-operator", status=1
    )
    assert strict["gate"]["failures"] == ["b is 60% slower"]
    assert "trips" in opgauge.run("diff", after, before, "--fail-if-slower", status=1).stdout
    opgauge.run("diff", after, before, "--fail-if-slower=20%")


def test_an_npu_against_a_gpu(opgauge):
    shapes = {
        "Input Shapes": "64,32;128,32",
        "Output Shapes": "64,128",
        "Input Data Types": "FLOAT;FLOAT",
    }
    npu = write(opgauge, "npu.csv", op_summary([{"OP Type": "MatMulV2", **shapes}]))
    events = [
        operator("aten::mm", 0, 9, [[64, 32], [32, 128]]),
        call(1, 1),
        kernel("sgemm", 10, 40, correlation=1),
    ]
    [change] = report(opgauge, "diff", npu, write_trace(opgauge, events))["shapes"]
    assert (change["name"], change["shapes"], change["ratio"]) == ("matmul", "64x128x32", 0.4)


def test_tables_keep_exact_times_and_text_stays_text(opgauge):
    rows = [
        {"Op Name": "=cmd()", "Input Shapes": "2,3;4", "aic_mac_ratio": 0.25},
        {"Task Type": "HCCL"},
    ]
    name = write(opgauge, "in.csv", op_summary(rows))
    files = report(opgauge, "export", name, "--output-dir=out")["files"]
    assert files == [
        f"out/{one}"
        for one in (
            "op_summary.csv",
            "op_statistic.csv",
            "communication_statistic.csv",
            "msprof.json",
        )
    ]
    first = next(csv.DictReader((opgauge.folder / files[0]).read_text().splitlines()))
    wanted = {
        "Op Name": "'=cmd()",
        "Task Start Time(us)": "1700000000000000.123",
        "Input Shapes": '"2,3;4"',
        "aic_mac_ratio": "0.25",
    }
    assert {title: first[title] for title in wanted} == wanted
    opgauge.run("export", name, "--output-dir=out", "--as=sqlite")
    connection = sqlite3.connect(opgauge.folder / "out/profile.sqlite")
    query = 'SELECT "Op Name", "Task Start Time(us)", "Task Duration(us)" FROM op_summary'
    assert connection.execute(query).fetchone() == ("=cmd()", "1700000000000000.123", 100)
    connection.close()


def test_an_exported_trace_says_the_same_and_no_track_overlaps(opgauge):
    opgauge.run("export", EXAMPLE, "--output-dir=out", "--as=trace")
    found, again = analyze(opgauge, EXAMPLE), analyze(opgauge, "out/trace.json")
    assert all(again[key] == found[key] for key in ("operators", "breakdown", "host_operators"))
    name = write_trace(opgauge, [kernel("a", 0, 10), kernel('b"\n', 5, 10), kernel("c", 10, 1)])
    opgauge.run("export", name, "--output-dir=out", "--as=trace")
    events = json.loads((opgauge.folder / "out/trace.json").read_text())["traceEvents"]
    assert {one["name"]: one["tid"] for one in events if one["ph"] == "X"} == {
        "a": 1,
        'b"\n': 2,
        "c": 1,
    }


def test_an_export_never_replaces_its_source_or_leaves_half(opgauge):
    name = write(opgauge, "op_statistic.csv", content := op_summary([{}]))
    assert "is the profile itself" in opgauge.run("export", name, "--output-dir=.", status=2).stderr
    assert [one.read_text() for one in opgauge.folder.iterdir()] == [content]


def test_the_example_has_something_to_find(opgauge):
    found = analyze(opgauge, EXAMPLE)
    assert found["trust"] == []
    assert {"unaligned_gemm", "host_sync", "low_bandwidth", "fusible_sequence"} <= set(
        findings(found)
    )
    assert keyed(found["framework_operators"], "name")["aten::mm"]["count"] == 9


@pytest.mark.parametrize("form", ["text", "table", "csv"])
def test_names_cannot_steer_a_terminal_or_a_spreadsheet(opgauge, form):
    name = write_trace(opgauge, [kernel("=sgemm\x1b[2J|x", 0, 50)])
    for arguments in (["analyze", name], ["analyze", name, "--full"], ["diff", name, name]):
        text = opgauge.run(*arguments, f"--format={form}").stdout
        assert {"text": "\x1b", "table": "J|x", "csv": "\n=sgemm"}[form] not in text
        assert "sgemm" in text
