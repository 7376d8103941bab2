"""Raw Ascend captures, against what msprof exports from them."""

import collections
import csv
import json
from decimal import Decimal, InvalidOperation

import pytest
from profiles import DATA, analyze

ASCEND = DATA / "ascend"
pytestmark = pytest.mark.skipif(not ASCEND.is_dir(), reason="OPGAUGE_TEST_DATA has no captures")

CAPTURES = sorted(one.parent for one in ASCEND.glob("*/*/PROF_*"))
MODES = {
    "chip5-steps": ["--model-id=4294967295", "--iteration-id=2"],
    "chip5-graph": ["--model-id=1", "--iteration-id=2"],
    "chip0-graph": ["--model-id=1", "--iteration-id=2"],
}
TOLERANCE = Decimal("0.0011")


def each(captures):
    return pytest.mark.parametrize("capture", captures, ids=lambda one: one.name)


def export(opgauge, capture, *more):
    raw = next(capture.glob("PROF_*"))
    opgauge.run("export", raw, "--output-dir=out", *MODES.get(capture.name, []), *more)
    return opgauge.folder / "out"


def rows_of(file):
    with file.open() as text:
        return list(csv.DictReader(text))


def is_near(ours, theirs, tolerance=TOLERANCE):
    if ours == theirs:
        return True
    try:
        return abs(Decimal(str(ours)) - Decimal(str(theirs))) <= tolerance
    except InvalidOperation:
        return False


def differences(ours, theirs, tolerances=None):
    """A tolerance of None leaves its column out."""
    assert (len(ours), list(ours[0])) == (len(theirs), list(theirs[0]))
    allowed = dict.fromkeys(ours[0], TOLERANCE) | (tolerances or {})
    return [
        (line, title, mine[title], other[title])
        for line, (mine, other) in enumerate(zip(ours, theirs, strict=True))
        for title, tolerance in allowed.items()
        if tolerance is not None and not is_near(mine[title], other[title], tolerance)
    ][:10]


def in_order(name, rows):
    """Neither the order of equal starts is defined, nor that of the bus units."""
    keys = {"task_start(us)", "stream_id", "task_id"} if name == "task_time.csv" else set()
    keys |= {"unit_name"}
    return sorted(
        rows, key=lambda row: [row[key] for key in sorted(keys, reverse=True) if key in row]
    )


@each([one for one in CAPTURES if (one / "expected").is_dir()])
def test_reports_equal_msprofs(opgauge, capture):
    out = export(opgauge, capture, "--no-timeline")
    expected = {file.name: rows_of(file) for file in capture.glob("expected/*.csv")}
    assert {file.name for file in out.iterdir()} == set(expected)
    if "mix-l0" in capture.name:
        del expected["op_summary.csv"]
    for name, theirs in expected.items():
        ours = rows_of(out / name)
        # msprof's core times are 0 in this mode.
        lost = [one for one in ours[0] if one.startswith("ai") and "time" in one]
        tolerances = dict.fromkeys(lost if capture.name == "chip5-graph" else [])
        assert differences(in_order(name, ours), in_order(name, theirs), tolerances) == [], name


def test_mixed_kernels_at_level_0_equal_the_vendors_export(opgauge):
    capture = ASCEND / "captures/910b-mul-pypto-mix-l0"
    ours = rows_of(export(opgauge, capture, "--no-timeline") / "op_summary.csv")
    # The product subtracts wall times in doubles, which step by a quarter of a microsecond.
    tolerances = {"Task Start Time(us)": Decimal("0.121"), "Task Wait Time(us)": Decimal("0.25")}
    assert differences(ours, rows_of(capture / "vendor/op_summary.csv"), tolerances) == []


def lanes_of(file):
    """Events by process, thread and phase, and the names of the first two."""
    lanes = collections.defaultdict(list)
    events = json.loads(file.read_text())
    names = {one["pid"]: one["args"]["name"] for one in events if one["name"] == "process_name"}
    for one in events:
        if one["ph"] != "M" and "group" not in names[one["pid"]]:
            key = one["pid"], names[one["pid"]], one["tid"], one["ph"], one["name"]
            lanes[key].append({"ts": one["ts"], "dur": one.get("dur", 0), **one.get("args", {})})
    return {key: sorted(all_, key=lambda one: Decimal(one["ts"])) for key, all_ in lanes.items()}


@each([one for one in CAPTURES if (one / "expected/msprof.json").exists()])
def test_timeline_equals_msprofs(opgauge, capture):
    ours = lanes_of(export(opgauge, capture) / "msprof.json")
    theirs = lanes_of(capture / "expected/msprof.json")
    if capture.name == "chip5-kfc":
        # msprof leaves the collectives out, and so misjudges what they overlap.
        theirs = {key: one for key, one in theirs.items() if key[1] != "Overlap Analysis"}
        ours = {key: one for key, one in ours.items() if key in theirs}
    assert set(ours) == set(theirs)
    for key, events in theirs.items():
        # msprof repeats levels at times that it holds in doubles.
        tolerances = {"ts": Decimal("0.25")} if key[3] == "C" else {}
        assert differences(ours[key], events, tolerances) == [], key


@each(
    [
        one
        for one in CAPTURES
        if one.name not in MODES
        and "mix-l0" not in one.name
        and (one / "expected/op_summary.csv").exists()
    ]
)
def test_analysis_equals_that_of_msprofs_table(opgauge, capture):
    raw = analyze(opgauge, next(capture.glob("PROF_*")))
    table = analyze(opgauge, capture / "expected/op_summary.csv")
    assert raw["source"]["format"] == "ascend-raw"
    assert raw["executions"] == table["executions"]
    assert raw["total_us"] == pytest.approx(table["total_us"], rel=1e-6, abs=0.01)
