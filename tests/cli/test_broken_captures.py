"""Raw Ascend captures that are damaged: what is left, and what is said of the rest."""

import json
import random
import shutil

import pytest
from captures import NODE, Capture, read_tables, with_collective, with_mixed_kernel
from profiles import analyze, keyed, report

LOG = "device_0/data/stars_soc.data.0.slice_"


@pytest.fixture
def folder(opgauge):
    """Six operators, three to a slice of the log."""
    return Capture().operators(6).save(opgauge.folder / "PROF_1", slice_size=384)


def recovered(opgauge):
    """The ids of the operators that were exported, and the caveats by kind."""
    trust = report(opgauge, "export", "PROF_1", "--output-dir=out").get("trust", [])
    rows = read_tables(opgauge.folder / "out").get("op_summary", [])
    assert all(float(row["Task Duration(us)"]) == 10 + int(row["Task ID"]) for row in rows)
    return [int(row["Task ID"]) for row in rows], keyed(trust, "kind")


def change(file, edit):
    file.write_bytes(edit(file.read_bytes()))


@pytest.mark.parametrize(
    ("slice_", "edit", "tasks", "place"),
    [
        (1, lambda data: data[:-10], [0, 1, 2, 3, 4], "slice_1, end: it is cut off"),
        (0, lambda data: data[:-10], [0, 1, 3, 4, 5], "slice_0, end: it is cut off"),
        (0, lambda data: data[10:], [1, 2, 3, 4, 5], "slice_0, byte 0: bad magic"),
        (0, lambda data: data[:130] + b"??" + data[132:], [0, 2, 3, 4, 5], "byte 128: bad magic"),
        (
            0,
            lambda data: data[:128] + b"junk!" + data[128:],
            [0, 1, 2, 3, 4, 5],
            "byte 128: bad magic",
        ),
        (1, lambda data: bytes(128) + data[128:], [0, 1, 2, 4, 5], "slice_1, byte 0: bad magic"),
    ],
)
def test_damage_costs_only_its_records(opgauge, folder, slice_, edit, tasks, place):
    change(folder / f"{LOG}{slice_}", edit)
    found, trust = recovered(opgauge)
    assert found == tasks
    assert place in trust["skipped-records"]["places"][0]
    lost = [f"layer{task}/Add" for task in range(6) if task not in tasks]
    assert trust.get("unmatched-operators", {"places": []})["places"] == lost


@pytest.mark.parametrize(("slice_", "tasks"), [(0, [0, 1, 3, 4, 5]), (1, [0, 1, 2, 3, 4])])
def test_a_cut_log_without_magic_numbers(opgauge, slice_, tasks):
    folder = Capture(1).operators(6).save(opgauge.folder / "PROF_1", slice_size=384)
    change(folder / f"device_0/data/hwts.data.0.slice_{slice_}", lambda data: data[:-10])
    assert recovered(opgauge)[0] == tasks


@pytest.mark.parametrize(("chip", "log"), [(5, "stars_soc"), (1, "hwts")])
def test_old_slices_were_aged_out(opgauge, chip, log):
    folder = Capture(chip).operators(6).save(opgauge.folder / "PROF_1", slice_size=200)
    (folder / f"device_0/data/{log}.data.0.slice_0").unlink()
    tasks, trust = recovered(opgauge)
    assert tasks == [2, 3, 4, 5]
    assert trust["missing-slices"]["count"] == 1


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("device_0/end_info.0", "no-end-marker"),
        ("device_0/start_info.0", "no-clock-anchor"),
        ("device_0/dev_start.log.0", "no-clock-anchor"),
        ("device_0/sample.json", "no-settings"),
    ],
)
def test_a_missing_side_file_is_named(opgauge, folder, file, kind):
    (folder / file).unlink()
    tasks, trust = recovered(opgauge)
    assert len(tasks) == 6
    assert f"{file} is missing" in trust[kind]["message"]


@pytest.mark.parametrize(
    ("part", "kind", "table"),
    [
        ("device_0/data", "no-device-data", "api_statistic"),
        ("device_0", "no-device-data", "api_statistic"),
        ("host/data", "no-operators", "task_time"),
        ("host", "no-operators", "task_time"),
    ],
)
def test_one_side_alone_gives_its_report(opgauge, folder, part, kind, table):
    shutil.rmtree(folder / part)
    assert kind in recovered(opgauge)[1]
    assert list(read_tables(opgauge.folder / "out")) == [table]
    assert kind in keyed(analyze(opgauge, "PROF_1")["trust"], "kind")


def test_the_vendors_tables_serve_where_the_records_are_gone(opgauge, folder):
    opgauge.run("export", "PROF_1", "--output-dir=PROF_1/mindstudio_profiler_output")
    shutil.rmtree(folder / "device_0/data")
    assert analyze(opgauge, "PROF_1")["executions"] == 6


def test_an_unknown_chip_is_named(opgauge):
    Capture(9).operators(1).save(opgauge.folder / "PROF_1")
    for command in (["analyze"], ["export", "--output-dir=out"]):
        error = opgauge.run(*command, "PROF_1", status=2).stderr
        assert "device_0/info.json.0 names chip model 9, which is unknown" in error
    assert not (opgauge.folder / "out").exists()


def test_one_unreadable_device_leaves_the_other(opgauge):
    folder = Capture(devices=(0, 1)).operators(2).save(opgauge.folder / "PROF_1")
    (folder / "device_1/info.json.1").write_text('{"platform')
    tasks, trust = recovered(opgauge)
    assert tasks == [0, 1]
    assert "device_1/info.json.1 is no JSON object" in trust["unreadable-files"]["message"]


def test_side_files_as_an_editor_saves_them(opgauge, folder):
    for file in folder.glob("*/*"):
        if file.is_file():
            change(file, lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n") + b"\r\n")
    assert recovered(opgauge) == ([0, 1, 2, 3, 4, 5], {})


def test_too_much_data_is_refused_at_once(opgauge, folder):
    with (folder / f"{LOG}1").open("ab") as file:
        file.truncate(33 << 30)
    assert "the limit is 32 GiB" in opgauge.run("analyze", "PROF_1", status=2).stderr
    (folder / f"{LOG}1").unlink()


def test_counts_are_not_trusted(opgauge):
    capture = Capture().operators(1)
    for name in ("tensor_info", "context_id_info"):
        capture.note(
            f"additional.{name}", NODE, 80.6, (24, "QI", capture.hash("layer0/Add"), 2**32 - 1)
        )
    capture.save(opgauge.folder / "PROF_1")
    tasks, trust = recovered(opgauge)
    assert (tasks, trust["skipped-records"]["count"]) == ([0], 2)
    assert "claims 4294967295 entries, and has room for 5" in trust["skipped-records"]["places"][0]


@pytest.mark.parametrize("chip", [0, 1, 5, 15])
def test_random_damage_is_survived(opgauge, chip):
    lots = random.Random(chip)
    capture = with_mixed_kernel(with_collective(Capture(chip).operators(4)))
    files = sorted(capture.save(opgauge.folder / "PROF_1").glob("*/data/*"))
    for _ in range(12):
        for file in lots.sample(files, 3):
            data = bytearray(file.read_bytes())
            at = lots.randrange(len(data))
            data[at : at + lots.choice([0, 8])] = lots.choice([b"\xff" * 8, lots.randbytes(8)])
            file.write_bytes(data)
        opgauge.run("export", "PROF_1", "--output-dir=out")
        assert json.loads((opgauge.folder / "out/msprof.json").read_text())
        assert analyze(opgauge, "PROF_1")["source"]["format"] == "ascend-raw"
