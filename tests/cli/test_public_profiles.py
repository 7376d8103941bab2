"""Real profiles, against values that were worked out without opgauge."""

import csv
import functools

import pytest
from conftest import Opgauge
from profiles import DATA, PUBLIC, analyze, caveats, findings, keyed, needs_data, report

pytestmark = needs_data


def table(name):
    if not PUBLIC.is_dir():
        return []
    with (PUBLIC / name).open() as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def each_row(name):
    return pytest.mark.parametrize("row", table(name), ids=lambda row: row["file"])


@functools.cache
def analysis_of(name):
    return analyze(Opgauge(PUBLIC), name)


def micros(text):
    return pytest.approx(float(text), abs=0.0011)


@each_row("expected.tsv")
def test_totals(row):
    found = analysis_of(row["file"])
    top = (found["operators"] or [{"name": "", "total_us": 0}])[0]
    assert found["executions"] == int(row["executions"])
    assert found["total_us"] == micros(row["total_us"])
    assert (top["name"], top["total_us"]) == (row["top_name"], micros(row["top_us"]))
    assert found["skipped_records"] == int(row["skipped_rows"])
    assert found["source"]["format"].split("-")[0] == row["format"].split("_")[0]


def test_conditions():
    for row in table("conditions.tsv"):
        found, name = analysis_of(row["file"]), row["condition"]
        counts = found["conditions"][name], found["conditions_evaluable"][name]
        assert counts == (int(row["mapped_matches"]), int(row["mapped_evaluable"])), row


@each_row("aggregates.tsv")
def test_aggregates(row):
    found = analysis_of(row["file"])["devices"][0]["aggregates"]
    names = {
        "cube_cores": "cube_cores",
        "transdata_rows": "condition_transData_2",
        "wait_share_by_row": "condition_wait_time_2",
        "memory_share_by_row": "condition_memory_bound_2",
        "aicpu_only_us": "ai_cpu_execution_time",
        "aicore_only_us": "ai_core_execution_time",
        "concurrent_us": "concurrent_ai_core_and_ai_cpu_execution_time",
        "aicpu_share": "condition_ai_cpu_parallelism_1",
        "cube_share": "condition_cube_affinity_1",
        **{f"{unit}_us": f"{unit}_utilization" for unit in ("cube", "vector", "scalar", "mte")},
    }
    for column, name in names.items():
        # One file's durations have a fourth decimal, which a timeline in nanoseconds lacks.
        margin = 0.0021 if column.endswith("_us") else 1e-6
        wanted = None if row[column] == "NA" else pytest.approx(float(row[column]), abs=margin)
        assert found[name] == wanted, column


@each_row("kineto_extra.tsv")
def test_copies_and_host_operators(row):
    found = analysis_of(row["file"])
    for key, count, time in [
        ("copies", "copies", "copies_us"),
        ("host_operators", "cpu_ops", "cpu_self_us"),
    ]:
        assert sum(one["count"] for one in found[key]) == int(row[count])
        assert sum(one["total_us"] for one in found[key]) == micros(row[time])
    assert found["host_operators"][0]["name"] == row["top_cpu_op"]
    if found["executions"]:
        parts = found["breakdown"]
        assert parts["span_us"] == micros(row["device_span_us"])
        assert parts["span_us"] - parts["idle_us"] == micros(row["device_busy_us"])


def test_the_conditions_file_loads_as_it_is_and_equals_the_shipped_ones(opgauge):
    path = DATA / "settings" / "tuning_conditions.json"
    listed = [report(opgauge, "rules", *more)["conditions"] for more in ([], ["--rules", path])]
    shipped, loaded = ({one["id"]: one["when"] for one in each} for each in listed)
    assert len(shipped) == 29
    assert loaded == shipped
    assert all(one["source"].startswith(str(path)) for one in listed[1])


def test_a_pipeline_stage_that_waits():
    found = analysis_of("kernel_details_2025_llm.csv")
    parts = [
        found["breakdown"][f"{one}_us"] for one in ("compute", "communication_exposed", "idle")
    ]
    assert [round(one / 1000) for one in parts] == [231, 420, 159]
    first = found["findings"][0]
    waits = first["operators"][0]
    assert first["rule"] == "waiting_for_peers"
    assert (waits["name"], waits["count"]) == ("hcom_batchSendRecv_", 2)
    assert waits["total_us"] == pytest.approx(313_000, abs=1000)
    slow = findings(found)["low_bandwidth"]["operators"][0]
    assert slow["name"] == "RmsNormGrad"
    assert slow["evidence"] == "moves 225 GB/s, where Add of the same size moves 853 GB/s"


def test_unaligned_gemms_that_only_their_names_reveal():
    found = analysis_of("kineto_nvidia_train.json.gz")
    gemms = findings(found)["unaligned_gemm"]["operators"]
    named = sum(one["total_us"] for one in gemms if "align1" in one["name"])
    assert named > found["breakdown"]["compute_us"] / 2
    assert found["devices"][0]["linked_executions"] == 5285


def test_a_busy_device_has_no_launch_problem(opgauge):
    found = analysis_of("kineto_vllm_graph.json.gz")
    assert found["breakdown"]["idle_us"] / found["breakdown"]["span_us"] < 0.0025
    assert not {"short_kernels", "launch_bound", "idle_gaps"} & set(findings(found))
    text = opgauge.run("analyze", PUBLIC / "kineto_vllm_graph.json.gz").stdout
    assert "The top 2 of 24 take 66% of the time" in text


@pytest.mark.parametrize(
    ("name", "kind", "withheld"),
    [
        ("kernel_details_2023_excel.csv", "spreadsheet-timestamps", "idle_gaps"),
        ("rocprof_compute_timestamps.csv", "spreadsheet-timestamps", "low_bandwidth"),
        ("kineto_nvidia_alexnet.json.gz", "warm-up", "launch_bound"),
    ],
)
def test_advice_on_bad_data_is_withheld(name, kind, withheld):
    found = analysis_of(name)
    assert kind in caveats(found)
    assert withheld in keyed(found["rules_withheld"], "rule")


def test_an_unknown_device_is_not_called_idle(opgauge):
    text = opgauge.run("analyze", PUBLIC / "kineto_mtia.json.gz").stdout
    assert "1313 of 'mtia_ccp_events'" in " ".join(text.split())
    assert "idle" not in text


@each_row("expected.tsv")
def test_the_text_fits_a_screen_and_no_rule_is_noise(opgauge, row):
    # The text repeats the path, whose length must not depend on where the data is kept.
    folder = "profiling_results_of_run_1"
    (opgauge.folder / folder).symlink_to(PUBLIC)
    lines = opgauge.run("analyze", f"{folder}/{row['file']}").stdout.splitlines()
    assert len(lines) <= 40
    assert max(map(len, lines)) <= 100
    found = analysis_of(row["file"])
    about_gaps = {"idle_gaps", "launch_bound", "short_kernels"}
    for rule, finding in findings(found).items():
        if found["executions"] > 100 and rule not in about_gaps:
            assert finding["executions"] < 0.6 * found["executions"], rule


def test_one_model_on_two_vendors(opgauge):
    paths = [PUBLIC / f"kineto_{chip}_bert.json.gz" for chip in ("h100", "mi300")]
    found = report(opgauge, "diff", *paths)
    assert (found["total"]["before_us"], found["total"]["after_us"]) == (307.197, 388.344)
    operators = keyed(found["operators"], "name")
    assert operators["attention"]["verdict"] == "slower"
    assert operators["matmul"]["before_count"] == operators["matmul"]["after_count"] == 26
    assert not {one["verdict"] for one in found["shapes"] if one["name"] == "matmul"} & {
        "new",
        "gone",
    }


def test_a_gate_on_a_real_pair(opgauge):
    before, after = (PUBLIC / f"nsys_2026_{when}.sqlite" for when in ("before", "after"))
    assert report(opgauge, "diff", before, after, "--fail-if-slower")["gate"]["passed"]
    assert not report(opgauge, "diff", after, before, "--fail-if-slower=5%", status=1)["gate"][
        "passed"
    ]


@each_row("expected.tsv")
def test_an_export_reads_back_with_the_same_totals(opgauge, row):
    opgauge.run("export", PUBLIC / row["file"], "--output-dir=out", "--no-timeline")
    again, found = analyze(opgauge, "out/op_summary.csv"), analysis_of(row["file"])
    assert (again["executions"], again["total_us"]) == (found["executions"], found["total_us"])
    assert [one["name"] for one in again["operators"]] == [
        one["name"] for one in found["operators"]
    ]
