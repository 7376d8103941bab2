"""Raw Ascend captures that are whole: what the calculators make of them."""

import json
import sqlite3

import pytest
from captures import (
    BEGIN,
    MODEL,
    NODE,
    NONE,
    Capture,
    read_tables,
    with_collective,
    with_mixed_kernel,
)
from profiles import analyze, caveats, keyed, report


def export(opgauge, capture, *more, **how):
    capture.save(opgauge.folder / "PROF_1", **how)
    assert "trust" not in report(opgauge, "export", "PROF_1", "--output-dir=out", *more)
    return read_tables(opgauge.folder / "out")


def cells(rows, *titles):
    return [tuple(row[title] for title in titles) for row in rows]


@pytest.mark.parametrize("chip", [0, 1, 2, 3, 4, 5, 7, 8, 11, 15, 16])
def test_every_chip_gives_its_operators(opgauge, chip):
    tables = export(opgauge, Capture(chip).operators(2))
    titles = "Op Name", "Task Start Time(us)", "Task Duration(us)", "Task Wait Time(us)"
    assert cells(tables["op_summary"], *titles) == [
        ("layer0/Add", f"{BEGIN + 100}.000\t", "10.0", "0.0"),
        ("layer1/Add", f"{BEGIN + 200}.000\t", "11.0", "90.0"),
    ]
    assert cells(tables["op_statistic"], "OP Type", "Count", "Avg Time(us)") == [
        ("Add", "2", "10.5")
    ]
    assert cells(tables["api_statistic"], "Level", "API Name", "Time(us)") == [
        ("node", "launch", "1.8")
    ]
    assert len(tables["task_time"]) == 2


@pytest.mark.parametrize("chip", [0, 1, 5])
@pytest.mark.parametrize("size", [7, 100, 333])
def test_records_may_straddle_slices(opgauge, chip, size):
    rows = export(opgauge, Capture(chip).operators(6), slice_size=size)["op_summary"]
    assert cells(rows, "Op Name", "Task Duration(us)") == [
        (f"layer{i}/Add", f"1{i}.0") for i in range(6)
    ]


def test_tensors_are_joined_across_records(opgauge):
    capture = Capture()
    inputs = [(0, 2, 1, 8, size) for size in range(1, 6)] + [(0, 2, 0)]
    capture.launch("Concat", 1, 0, tensors=[*inputs, (1, 4 | 2 << 8, 27, 8, 15)])
    capture.run(0, 10, 20)
    [row] = export(opgauge, capture)["op_summary"]
    assert row["Input Shapes"] == '"8,1;8,2;8,3;8,4;8,5;"'
    assert row["Input Data Types"] == "FLOAT16;" * 5 + "FLOAT"
    assert (row["Output Formats"], row["Output Data Types"]) == ("FRACTAL_Z:2", "DT_BF16")


def test_counters_follow_the_blocks_the_clock_and_the_slots(opgauge):
    capture = Capture(ai_core_profiling_events="0xA,0x8,0x9,0xb,0xc,0xd,0x54,0x55")
    for task in (0, 1):
        capture.launch("MatMul", task + 1, task, blocks=65535 if task else 15)
        capture.run(task, 100 * task + 10, 100 * task + 50)
        capture.counters(
            task, 100 * task + 10, 100 * task + 50, 300_000, [150_000, 0, 0, 0, 0, 0, 200, 3]
        )
    capture.track(15, 110, (16, "HHH", 1, 1, 10))
    capture.write_on(0, "lpmFreqConv.data", 888, (0, "I", 1), (8, "QI", 1_010_000, 500))
    titles = (
        "Block Num",
        "aicore_time(us)",
        "aic_mac_time(us)",
        "aic_icache_miss_rate",
        "aiv_time(us)",
    )
    rows = export(opgauge, capture)["op_summary"]
    assert cells(rows, *titles) == [
        ("15", "40.0", "20.0", "0.015", "0.0"),
        ("10", "60.0", "30.0", "0.015", "0.0"),
    ]
    assert rows[0]["cube_utilization(%)"] == "75.0"


@pytest.mark.parametrize(
    ("group", "events", "title", "value"),
    [
        ("Memory", "0x12,0x13", "aic_main_mem_write_bw(GB/s)", "14.901"),
        ("ArithmeticUtilization", "0x49,0x4a", "aic_cube_fops", "40960000"),
        ("MemoryAccess", "0x50d,0x50e", "aic_read_main_memory_datas(KB)", "375.0"),
        ("Custom:0x1f,0x2a", "0x1f,0x2a", "aic_r2a", "2000"),
        ("Memory", "0x12,0x13", "aic_l1_read_bw(GB/s)", "N/A"),
    ],
)
def test_counter_groups(opgauge, group, events, title, value):
    capture = Capture(ai_core_metrics=group, ai_core_profiling_events=events).operators(1)
    capture.counters(0, 100, 110, 1000, [1000, 2000])
    assert export(opgauge, capture)["op_summary"][0][title] == value


@pytest.mark.parametrize(("level", "vector"), [("l1", ("80000", "20.0")), ("l0", ("0", "0.0"))])
def test_a_mixed_kernel_is_its_subtask_and_keeps_its_counters(opgauge, level, vector):
    tables = export(opgauge, with_mixed_kernel(Capture(level=level)))
    titles = "Context ID", "Task Duration(us)", "aic_mac_ratio", "aiv_total_cycles", "aiv_time(us)"
    assert cells(tables["op_summary"], *titles) == [("0", "26.0", "0.75", *vector)]
    assert cells(tables["task_time"], "task_time(us)") == [("26.0",)]


def test_each_subtask_of_a_fused_graph_is_an_operator(opgauge):
    capture = Capture()
    capture.call(NODE, "launch", 1, 5, capture.hash("graph"))
    capture.submit("FFTS_PLUS", 2, 0)
    capture.run(0, 10, 50)
    for context, name in enumerate(["Mul", "Relu"]):
        capture.describe(name, 3, "AI_CORE")
        capture.note(
            "additional.context_id_info", NODE, 3, (24, "QII", capture.hash(name), 1, context)
        )
        capture.run(0, 11 + 20 * context, 25 + 20 * context, context=context)
    tables = export(opgauge, capture)
    assert cells(tables["op_summary"], "Op Name", "Context ID") == [("Mul", "0"), ("Relu", "1")]
    assert cells(tables["task_time"], "task_time(us)") == [("40.0",)]


def test_task_ids_wrap(opgauge):
    """The first task's launch is lost, so only the batch tells which of the two is whose."""
    capture = Capture()
    capture.run(7, 10, 20)
    capture.submit("FLIP_TASK", 2, 0)
    capture.track(14, 30, (16, "HH", 1, 1))
    capture.launch("Second", 3, 7)
    capture.run(7, 40, 45)
    tables = export(opgauge, capture)
    assert cells(tables["op_summary"], "Op Name", "Task Duration(us)") == [("Second", "5.0")]
    assert len(tables["task_time"]) == 2


def test_a_task_that_slips_in_before_its_flip_belongs_after_it(opgauge):
    capture = Capture()
    for name, task, time in [("Old", 0, 1), ("Last", 65534, 2), ("Early", 0, 3)]:
        capture.launch(name, time, task)
        capture.run(task, 100 * time, 100 * time + 10)
    capture.submit("FLIP_TASK", 5, 1)
    capture.track(14, 250, (16, "HH", 1, 1))
    assert cells(export(opgauge, capture)["op_summary"], "Op Name") == [
        ("Old",),
        ("Last",),
        ("Early",),
    ]


def replayed_model():
    capture = Capture()
    capture.call(MODEL, "ModelLoad", 1, 9, 4)
    capture.note("additional.graph_id_map", MODEL, 2, (24, "QI", capture.hash("resnet"), 4))
    capture.launch("Conv", 3, 0)
    for run in (1, 2, 3):
        capture.mark(0, 100 * run, run, model=4)
        capture.run(0, 100 * run + 1, 100 * run + 1 + run)
        capture.counters(0, 100 * run + 1, 100 * run + 1 + run, 900 * run, [])
        capture.mark(1, 100 * run + 50, run, model=4)
    return capture


def test_each_run_of_a_graph_has_its_own_counters(opgauge):
    tables = export(opgauge, replayed_model())
    assert cells(tables["op_summary"], "Model ID", "aic_total_cycles") == [
        ("4", "900"),
        ("4", "1800"),
        ("4", "2700"),
    ]
    assert cells(tables["step_trace"], "Iteration ID", "Iteration Time(us)") == [
        (one, "50.0") for one in "123"
    ]
    assert [step["id"] for step in analyze(opgauge, "PROF_1")["devices"][0]["steps"]] == [1, 2, 3]


def test_graph_mode_keeps_core_times(opgauge):
    rows = export(opgauge, replayed_model(), "--model-id=4", "--iteration-id=2")["op_summary"]
    assert cells(rows, "Model Name", "Infer ID", "aicore_time(us)") == [("resnet", "2", "1.8")]
    error = opgauge.run("export", "PROF_1", "--output-dir=o", "--iteration-id=9", status=2).stderr
    assert "there is no iteration 9 of model 4; model 4 has iterations 1 to 3" in error


@pytest.mark.parametrize("model", [[], [f"--model-id={NONE}"]])
def test_step_mode(opgauge, model):
    capture = Capture().operators(4)
    capture.mark(60000, 150, 7)
    capture.mark(60001, 350, 7)
    rows = export(opgauge, capture, "--iteration-id=7", *model)["op_summary"]
    assert cells(rows, "Op Name") == [("layer1/Add",), ("layer2/Add",)]


def test_a_collective_is_one_row_and_tells_waiting_from_moving(opgauge):
    tables = export(opgauge, with_collective(Capture().operators(1)))
    assert cells(tables["op_summary"], "Op Name", "Task Type", "Task Duration(us)")[1:] == [
        ("hcom_allReduce__042_0_1", "COMMUNICATION", "80.0")
    ]
    assert cells(tables["communication_statistic"], "OP Type", "Count") == [
        ("hcom_allReduce_", "1")
    ]
    events = keyed(json.loads((opgauge.folder / "out/msprof.json").read_text()), "name")
    assert events["Memcpy"]["args"]["bandwidth(GB/s)"] == 20
    assert (events["Free"]["ts"], events["Free"]["dur"]) == (f"{BEGIN + 110}.000", 890)
    assert analyze(opgauge, "PROF_1")["devices"][0]["peer_wait_us"] == 30


def test_memory_and_caches(opgauge):
    capture = Capture(l2CacheTaskProfilingEvents="0xFB,0xFC,0x9C").operators(1)
    capture.write_on(0, "l2_cache.data", 72, (2, "HH", 1, 0), (8, "QQQ", 200, 100, 100))
    for time, size, total in [(5, 2048, 2048), (9, -2048, 0)]:
        fields = 24, "QqQQQ", 0x100, size, capture.hash("Add"), total, 4096
        capture.note("additional.task_memory_info", NODE, time, fields)
    tables = export(opgauge, capture)
    assert cells(tables["l2_cache"], "Victim Rate", "Op Name") == [("0.333333", "layer0/Add")]
    assert cells(tables["operator_memory"], "Size(KB)", "Duration(us)") == [("2.0", "4.0")]
    assert cells(tables["memory_record"], "Total Allocated(KB)") == [("2.0",), ("0.0",)]


def test_devices_share_the_host(opgauge):
    capture = Capture(devices=(0, 3)).operators(2).operators(1, device=3)
    tables = export(opgauge, capture)
    assert cells(tables["op_summary"], "Device_id", "Task ID") == [
        ("0", "0"),
        ("0", "1"),
        ("3", "0"),
    ]
    assert tables["api_statistic"][0]["Device_id"] == "host"
    assert len(analyze(opgauge, "PROF_1")["devices"]) == 2
    assert analyze(opgauge, "PROF_1/device_3/")["executions"] == 1


def test_several_captures_are_told_apart(opgauge):
    Capture(5).operators(1).save(opgauge.folder / "runs/PROF_a")
    Capture(1).operators(2).save(opgauge.folder / "runs/renamed")
    opgauge.run("export", "runs", "--output-dir=out", "--as=sqlite")
    with sqlite3.connect(opgauge.folder / "out/profile.sqlite") as database:
        rows = database.execute('SELECT Capture, "Mix Block Num" FROM op_summary').fetchall()
    assert rows == [("runs/PROF_a", 0), ("runs/renamed", None), ("runs/renamed", None)]


@pytest.mark.parametrize("place", ["run/PROF_1/mindstudio_profiler_output", "run/exported"])
def test_a_capture_and_its_export_count_once(opgauge, place):
    Capture().operators(3).save(opgauge.folder / "run/PROF_1")
    opgauge.run("export", "run/PROF_1", f"--output-dir={place}")
    found = analyze(opgauge, "run")
    assert (found["source"]["format"], found["executions"]) == ("ascend-raw", 3)
    assert "passed-over" in caveats(found)


def test_names_stay_text(opgauge):
    name = '=cmd|"a,b"\x1b'
    capture = Capture()
    capture.launch(name, 1, 0)
    capture.run(0, 10, 20)
    assert export(opgauge, capture)["op_summary"][0]["Op Name"] == "'" + name
    assert name in keyed(json.loads((opgauge.folder / "out/msprof.json").read_text()), "name")


def test_the_capture_is_left_untouched(opgauge):
    def state():
        return {one: one.stat().st_mtime_ns for one in [folder, *folder.rglob("*")]}

    folder = Capture().operators(2).save(opgauge.folder / "PROF_1")
    before = state()
    opgauge.run("export", "PROF_1", "--output-dir=out")
    assert state() == before


def test_the_plan_says_why_a_calculator_does_not_run(opgauge):
    Capture(7).operators(1).save(opgauge.folder / "PROF_1")
    host, device = report(opgauge, "export", "PROF_1", "--plan")["folders"]
    steps = keyed(host["calculators"] + device["calculators"], "name")
    assert (len(steps), device["chip"]) == (26, "Ascend 310B")
    assert [name for name, step in steps.items() if step["runs"]] == [
        "StarsLogCalCulator",
        "AscendTaskCalculator",
        "OpSummaryOpSceneCalculator",
        "OpCounterOpSceneCalculator",
    ]
    assert steps["FftsPmuCalculator"]["reason"] == "no ffts_profile.data"
    assert steps["SubTaskCalculator"]["reason"] == "for other chips: 5, 15 and 16"
    assert "no ffts_profile.data" in opgauge.run("export", "PROF_1", "--plan").stdout


@pytest.mark.parametrize("option", ["--plan", "--model-id=1"])
def test_these_options_need_a_raw_capture(opgauge, option):
    opgauge.write("a.csv", "Op Name,Task Duration(us)\nadd,1\n")
    error = opgauge.run("export", "a.csv", "--output-dir=out", option, status=2).stderr
    assert "for raw Ascend captures, and 'a.csv' holds none" in error
