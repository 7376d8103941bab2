"""Spaces, recorded times and exports: all of `tune` that times nothing."""

import csv
import gzip
import json
import os
import subprocess
from pathlib import Path

import pytest

DATA = Path(os.environ.get("OPGAUGE_TEST_DATA", "/nowhere")) / "tuning"
public = pytest.mark.skipif(not DATA.is_dir(), reason="OPGAUGE_TEST_DATA has no tuning folder")

TIMES = "Block,kind,time_ms\n16,a,2.5\n32,a,1.25\n16,b,\n32,b,4\n"


def tune(opgauge, *arguments, **options):
    return json.loads(opgauge.run("tune", "--format=json", *arguments, **options).stdout)


def replay(opgauge, file, *arguments):
    return tune(opgauge, f"--replay={file}", "--strategy=exhaustive", *arguments)["runs"][0]


def times_of(run):
    return {tuple(sorted(one["params"].items())): one["time_ms"] for one in run["trials"]}


def space_of(opgauge, text):
    return tune(opgauge, "--space", opgauge.write("space.yaml", text))["runs"][0]["space"]


def test_a_space_has_lists_groups_and_text(opgauge):
    space = space_of(
        opgauge,
        """
        parameters:
          block: range(16, 65, 16)
          mr, nr: [[4, 8], [6, 16], [4, 8]]
          order: [{outer: i, inner: j}, {outer: j, inner: i}]
          fast: [True, false]
          scale: 0.5
        restrictions:
          - block % nr == 0 and (outer == "i" or not fast)
        """,
    )
    assert (space["configurations"], space["combinations"]) == (24, 32)
    assert space["parameters"][-2:] == [
        {"name": "fast", "values": [True, False]},
        {"name": "scale", "values": [0.5]},
    ]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "parameters: {a: [1]}\nrestrictions:\n - a > 0\n - a > 5",
            "line 4: the restriction 'a > 5' leaves no",
        ),
        (
            "parameters: {a: [1]}\nrestrictons: [a > 0]",
            "line 2: unknown key 'restrictons'; did you mean",
        ),
        ("parameters:\n  a: []", "line 2: a has no values"),
        ("parameters:\n  a: 1, 2", "line 2: a: put the values in brackets"),
        (
            "parameters:\n  a: [2**i for i in range(0, 6)]",
            "line 2: a: write range(…) without brackets",
        ),
        ("parameters:\n  a, b: [[1, 2], [3]]", "line 2: each row of 'a, b' needs 2 values"),
        ("parameters:\n  a: [1]\n  a, b: [[1, 2]]", "the parameter 'a' is given twice"),
        ("parameters:\n  a-b: [1]", "line 2: 'a-b' is no name"),
        ("parameters:\n  a: range(10**9)", "line 2: a: has more than 65535 values"),
        ("parameters: {a: [1]}\ndefault: {a: 2}", "the default a=2 is not in the space"),
        ("parameters: {a: [x, y]}\nrestrictions: a > 1", "a is text"),
    ],
)
def test_a_bad_space_is_refused_with_its_place(opgauge, text, words):
    error = opgauge.run("tune", "--space", opgauge.write("s.yaml", text), status=2).stderr
    assert error.startswith("opgauge: s.yaml, ")
    assert words in error


def test_json_s_escapes_are_read(opgauge):
    space = space_of(opgauge, json.dumps({"parameters": {"a": ["é😀", "\\ud83d\\ude00"]}}))
    assert space["parameters"][0]["values"] == ["é😀", "\\ud83d\\ude00"]


def test_a_replay_reports_its_trials_in_the_contract_s_form(opgauge):
    report = tune(opgauge, "--replay", opgauge.write("t.csv", TIMES), "--budget=100")
    run = report["runs"][0]
    assert report["schema"] == "opgauge.tune/1"
    assert (run["best"]["params"], run["best"]["time_ms"]) == ({"Block": 32, "kind": "a"}, 1.25)
    assert sorted(one["time_ms"] or 0 for one in run["trials"]) == [0, 1.25, 2.5, 4]
    assert (run["score"], run["stopped_by"]) == (1, "exhausted")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TIMES.replace("\n", "\r\n"),
        TIMES.replace(",", ";").replace(".", ","),
        "Times on my card\n\n" + TIMES.replace("time_ms", "Time (ms)") + ",,\n",
        "Block,time_ms,kind\n16,2.5,a\n32,1.25,a\n16,,b\n32,4,b\n",
        "Block,kind,time_ms,speedup\n16,a,2.5,1\n32,a,1.25,2\n16,b,,\n32,b,4,0.6\n",
        json.dumps(
            {
                "tune_params_keys": ["Block", "kind"],
                "cache": {
                    "1": {"Block": "16", "kind": "a", "time": "2.5"},
                    "2": {"Block": 32, "kind": "a", "time": 1.25},
                    "3": {"Block": 16, "kind": "b", "__error__": "InvalidConfig"},
                    "4": {"Block": 32, "kind": "b", "time": 4, "power": float("nan")},
                },
            }
        ),
        "time_us,Block,kind,compile_time\n2500,16,a,1\n1250,32,a,2\nN/A,16,b,3\n4000,+32,b,4\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(opgauge, text):
    clean = replay(opgauge, opgauge.write("clean.csv", TIMES))
    assert times_of(replay(opgauge, opgauge.write("other.csv", text))) == times_of(clean)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a,b\n1,2\n", "found no header with parameters and time_ms"),
        ("a,time_ms\n", "it holds no configurations"),
        ("a,time_ms\n1,2\n2,1,5\n", "line 3: 3 cells under 2 titles"),
        ("a,time_ms\n1,2 ms\n", "line 2: time_ms is '2 ms'"),
        ("a,time_ms\n1,\uff12\n", "line 2: time_ms is '\uff12'"),
        ("a,time\n-,(us)\n1,2\n", "line 2: '(us)' is a unit"),
        ("a\ttime_ms\n1,024\t2\n", "line 2: the comma in '1,024' may mark"),
        ("a,time_ms\n1,-2\n", "line 2: a time must be above 0"),
        ('{"results": [{"configuration": {"a": 1}}]}', "record 0: 'invalidity' is missing"),
        ('{"results": [', "line 1, column 14"),
        ('{"a": ' + "[" * 100000, "nested deeper than 32"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_times_are_refused_with_their_place(opgauge, text, words):
    error = opgauge.run("tune", "--replay", opgauge.write("t", text), status=2).stderr
    assert error.startswith("opgauge: t: ")
    assert words in error


@pytest.mark.parametrize("budget", ["0.005", "0", "-3", "200%", "5x"])
def test_a_budget_that_could_be_misread_is_refused(opgauge, budget):
    file = opgauge.write("t.csv", TIMES)
    error = opgauge.run("tune", f"--replay={file}", f"--budget={budget}", status=2).stderr
    assert "expected trials (200), a time" in error


def grid(cost):
    rows = (f"{x},{y},{cost(x, y)}\n" for x in range(30) for y in range(30))
    return "x,y,time_ms\n" + "".join(rows)


def bowl(x, y):
    return 1 + (x - 21) ** 2 + (y - 4) ** 2


@pytest.mark.parametrize("strategy", ["model", "genetic"])
def test_a_strategy_sees_only_the_times_that_it_asks_for(opgauge, strategy):
    def trials(cost):
        file = opgauge.write("t.csv", grid(cost))
        report = tune(opgauge, f"--replay={file}", f"--strategy={strategy}", "--budget=40")
        return [tuple(one["params"].values()) for one in report["runs"][0]["trials"]]

    asked = trials(bowl)
    assert len(set(asked)) == 40
    assert trials(lambda x, y: bowl(x, y) if (x, y) in asked else 1e-3) == asked


def test_another_device_s_results_are_tried_first(opgauge):
    here = opgauge.write("here.csv", grid(bowl))
    there = opgauge.write("there.csv", grid(lambda x, y: 7 * bowl(x + 1, y)))
    run = tune(opgauge, f"--replay={here}", f"--warm-start={there}", "--budget=5")["runs"][0]
    assert run["trials"][0]["params"] == {"x": 20, "y": 4}
    assert (run["warm_start_trials"], run["score"]) == (5, 1)


def test_a_space_narrows_a_replay(opgauge):
    space = opgauge.write("s.yaml", "parameters: {x: range(9), y: range(9)}\nrestrictions: x < y")
    run = replay(opgauge, opgauge.write("t.csv", grid(bowl)), f"--space={space}")
    assert (len(run["trials"]), run["best"]["params"]) == (36, {"x": 7, "y": 8})


@pytest.mark.parametrize("name", ["json", "csv", "t4", "kernel-tuner"])
def test_what_is_exported_replays(opgauge, name):
    first = replay(opgauge, opgauge.write("t.csv", TIMES), f"--export={name}=out")
    assert times_of(replay(opgauge, "out")) == times_of(first)


def test_a_cache_that_was_cut_off_gives_its_whole_records(opgauge):
    replay(opgauge, opgauge.write("t.csv", TIMES), "--export=kernel-tuner=out")
    text = (opgauge.folder / "out").read_text()
    assert json.loads(text)["cache"]["16,b"]["time"] == "RuntimeFailedConfig"
    assert len(replay(opgauge, opgauge.write("open", text[:-3] + ",\n"))["trials"]) == 4
    cut = replay(opgauge, opgauge.write("cut", text[:-30]))
    assert len(cut["trials"]) == 3
    assert "never closed" in cut["warnings"][0]


def test_a_header_compiles_whatever_the_text(opgauge):
    file = opgauge.write("t.csv", 'n,odd */ name,word,on,time_ms\n-4,1,"=x\\""/*",True,1\n')
    replay(opgauge, file, "--export=header=best.h", "--export=csv=all.csv")
    source = '#include "best.h"\n_Static_assert(n == -4 && on && sizeof word == 7, "");\n'
    subprocess.run(
        ["cc", "-fsyntax-only", opgauge.write("use.c", source)], cwd=opgauge.folder, check=True
    )
    assert (opgauge.folder / "all.csv").read_text().splitlines()[1].startswith("-4,1,\"'=x")


@public
@pytest.mark.parametrize(
    ("name", "count"), [("convolution", 4362), ("gemm", 116928), ("hotspot", 82984)]
)
def test_published_t1_spaces(opgauge, name, count):
    report = tune(opgauge, f"--space={DATA}/samples/t1_{name}.json")
    assert report["runs"][0]["space"]["configurations"] == count


@public
def test_published_definitions_give_their_tables_rows(opgauge):
    for name, given in json.loads((DATA / "spaces/definitions.json").read_text()).items():
        space = space_of(opgauge, json.dumps(given))
        assert (space["configurations"], space["combinations"]) == (
            given["valid"],
            given["cartesian"],
        ), name


@public
def test_a_published_cache_t4_file_and_table_agree(opgauge):
    cache = replay(opgauge, DATA / "samples/cache_conv_a100_excerpt.json")
    assert times_of(replay(opgauge, DATA / "samples/t4_conv_a100_excerpt.json")) == times_of(cache)
    assert [one["time_ms"] for one in cache["trials"]].count(None) == 5
    with gzip.open(DATA / "spaces/conv_a100.csv.gz", "rt") as file:
        rows = [(row.pop("time_ms"), row) for row in csv.DictReader(file)]
    table = {
        tuple(sorted((k, int(v)) for k, v in row.items())): float(t) if t else None
        for t, row in rows
    }
    assert times_of(replay(opgauge, DATA / "spaces/conv_a100.csv.gz")) == table
    assert times_of(cache) == pytest.approx({key: table[key] for key in times_of(cache)})
