import json

import pytest
from conftest import ROOT
from profiles import report

QUICK = ("--threads=1", "--max-time=0.01")
SUITE = "op,shape,count\nadd,100,2\nadd,200,3\nmatmul,8,4\nadd,300,1\nadd,400,1\n"
SPACE = "parameters: {A: [1, 2, 3, 4, 5, 6], B: [1, 2, 3, 4, 5]}\n"


def shards(opgauge, count, command, *words, status=0, name="part", **options):
    files = [f"{name}{number}.json" for number in range(1, count + 1)]
    for number, file in enumerate(files, 1):
        own = [f"--shard={number}/{count}", "--format=json", f"--output={file}"]
        opgauge.run(command, *own, *words, status=status, **options)
    return files


def edit(opgauge, name, change):
    data = json.loads((opgauge.folder / name).read_text())
    change(data)
    (opgauge.folder / name).write_text(json.dumps(data))


@pytest.fixture
def parts(opgauge):
    suite = opgauge.write("suite.csv", SUITE)
    return shards(opgauge, 3, "compare", f"--suite={suite}", "--impl=native", *QUICK)


def test_a_suite_merges_in_its_own_order_with_its_total(opgauge, parts):
    merged = report(opgauge, "merge", *reversed(parts))
    assert [case["shape"] for case in merged["cases"]] == ["100", "200", "8x8x8", "300", "400"]
    [total] = merged["totals"]
    times = [case["count"] * case["results"][0]["time_ms"] for case in merged["cases"]]
    assert (total["calls"], total["results"][0]["total_ms"]) == (11, pytest.approx(sum(times)))
    assert len(report(opgauge, "history")["runs"]) == 1
    assert "shard     2 of 3" in opgauge.run("report", parts[1]).stdout


def test_only_a_whole_set_of_one_run_merges(opgauge, parts):
    others = shards(
        opgauge, 3, "compare", "add", "--shape=9", "--impl=native", *QUICK, name="other"
    )
    opgauge.run("merge", *parts, "--format=json", "--output=whole.json")
    for files, complaint in [
        (parts[:1], "of 3 shards, these are missing: 2, 3"),
        ([*parts, parts[0]], "are both shard 1"),
        ([*parts[:2], others[2]], "part1.json and other3.json are shards of different runs"),
        (["whole.json"], "whole.json is no shard"),
    ]:
        assert complaint in opgauge.run("merge", *files, status=2).stderr
    assert len(report(opgauge, "merge", *others)["cases"]) == 1


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data["nodes"][0].update(name="big", machine="Xeon"),
        lambda data: data["environment"]["libraries"].update(native="opgauge 9"),
    ],
)
def test_unlike_nodes_merge_only_when_asked_and_then_with_a_warning(opgauge, parts, change):
    edit(opgauge, parts[1], change)
    assert "not alike" in opgauge.run("merge", *parts, status=2).stderr
    merged = report(opgauge, "merge", *parts, "--allow-unlike")
    assert "not alike" in merged["warnings"][0]
    assert "totals" not in merged


def test_a_gate_is_judged_on_the_merged_cases(opgauge):
    words = ["add", "--shape=100..101", "--impl=native", "--fail-threshold-ms=0", *QUICK]
    files = shards(opgauge, 2, "compare", *words, status=1)
    merged = report(opgauge, "merge", *files, status=1)
    assert [one["case"] for one in merged["gate"]["over"]] == [0, 1]


@pytest.mark.parametrize("shard", ["0/2", "3/2", "1", "a/b", "1/2/3", "1/99999"])
def test_a_malformed_shard_is_refused(opgauge, shard):
    assert "expected I/N" in opgauge.run("compare", "add", f"--shard={shard}", status=2).stderr


def test_slurms_options_need_slurm(opgauge):
    assert "needs --slurm" in opgauge.run("compare", "add", "--partition=a", status=2).stderr
    done = opgauge.run("compare", "add", "--slurm", status=2, env={"PATH": "/nonexistent"})
    assert "found no sbatch" in done.stderr


@pytest.mark.parametrize(
    ("strategy", "budget"), [("exhaustive", 30), ("random", 11), ("model", 11)]
)
def test_shards_try_distinct_configurations_within_the_budget(opgauge, strategy, budget):
    space = opgauge.write("space.yaml", SPACE)
    words = [f"--space={space}", f"--strategy={strategy}", f"--budget={budget}", "--max-time=0.01"]
    command = ["--", "sh", "-c", "echo $((100 - {A} * {B})) ms"]
    files = shards(opgauge, 3, "tune", *words, *command)
    made = [
        len(json.loads((opgauge.folder / one).read_text())["runs"][0]["trials"]) for one in files
    ]
    assert sum(made) == budget + 2  # Each tries the default.
    opgauge.run("merge", *files, "--format=json", "--output=merged.json")
    done = opgauge.run(
        "tune", *words, "--resume=merged.json", "--finals-only", "--format=json", *command
    )
    [run] = json.loads(done.stdout)["runs"]
    assert len({str(one["params"]) for one in run["trials"]}) == len(run["trials"]) == budget
    assert run["best"]["time_ms"] == pytest.approx(min(one["time_ms"] for one in run["trials"]))
    assert run["finalists"]

    opgauge.write("space.yaml", "parameters: {A: [1, 2], B: [1]}\n")
    refused = opgauge.run("tune", *words, "--resume=merged.json", *command, status=2)
    assert "another operator, size or space" in refused.stderr


def test_tensiles_shards_write_their_own_files_and_a_failed_run_fails(opgauge):
    words = [ROOT / "examples/tensile_gfx942.yaml", "--output-dir=run"]
    whole = report(opgauge, "tensile", *words)
    files = shards(opgauge, 2, "tensile", *words)
    assert len(json.loads((opgauge.folder / files[0]).read_text())["files"]) < len(whole["files"])
    assert report(opgauge, "merge", *files)["files"] == sorted(whole["files"])

    files = shards(opgauge, 2, "tensile", *words, status=1, env={"TENSILE_DIR": "."})
    merged = report(opgauge, "merge", *files, status=1)
    assert [run["status"] for run in merged["runs"]] == ["failed"] * len(whole["configs"])
