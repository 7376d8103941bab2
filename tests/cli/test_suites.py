"""Suites and sweeps, from the command line to the total."""

import csv
import json

import pytest

SUITE = "name,op,shape,count\n=first,add,64,10\nsecond,matmul,8x8x8,3\n"


def test_a_sweep_is_a_case_for_each_size(opgauge):
    report = opgauge.compare("matmul", "--shape=m=2..8*2,n=4,k=4", "--impl=native")
    assert [case["shape"] for case in report["cases"]] == ["2x4x4", "4x4x4", "8x4x4"]
    assert "totals" not in report


def test_each_type_has_its_weighted_total(opgauge):
    suite = opgauge.write("suite.csv", SUITE)
    report = opgauge.compare(f"--suite={suite}", "--impl=native", "--dtype=float32,bfloat16")
    assert [(case["name"], case["count"]) for case in report["cases"][:2]] == [
        ("=first", 10),
        ("second", 3),
    ]
    assert [total["dtype"] for total in report["totals"]] == ["float32", "bfloat16"]
    for total in report["totals"]:
        cases = [case for case in report["cases"] if case["dtype"] == total["dtype"]]
        weighted = sum(case["count"] * case["results"][0]["time_ms"] for case in cases)
        assert total["results"][0]["total_ms"] == pytest.approx(weighted)
        assert (total["cases"], total["calls"]) == (2, 13)


def test_every_format_ends_with_the_total_of_those_that_ran_all(opgauge):
    only_add = 'if (strcmp(call->op, "add") != 0) return OPGAUGE_UNSUPPORTED;'
    kernel = opgauge.add_kernel(
        top=f"int opgauge_prepare(opgauge_call* call) {{ {only_add} return 0; }}"
    )
    arguments = ["compare", "--max-time=0.01", "--suite", opgauge.write("suite.csv", SUITE)]
    arguments += [f"--impl=mine={kernel}", "--impl=native"]
    for form in ("text", "table"):
        text = opgauge.run(*arguments, f"--format={form}").stdout
        assert "In total: " in text.splitlines()[0]
        assert "ran 1 of 2" in text.split("total of 13 calls in 2 cases, float32")[1]
    rows = list(csv.DictReader(opgauge.run(*arguments, "--format=csv").stdout.splitlines()))
    assert rows[0]["name"] == "'=first"
    assert [(row["impl"], row["count"]) for row in rows if row["op"] == "total"] == [
        ("native", "13")
    ]
    times = [int(row["count"]) * float(row["time_ms"]) for row in rows[1:4:2]]
    assert float(rows[-1]["time_ms"]) == pytest.approx(sum(times), rel=1e-5)


def test_a_files_control_characters_do_not_reach_the_terminal(opgauge):
    suite = opgauge.write("suite.csv", "op,shape\n\x1b[2Jadd,4\n")
    error = opgauge.run("compare", "--suite", suite, status=2).stderr
    assert "suite.csv, line 2: unknown operator '\\x1b[2Jadd'" in error


def test_the_suites_are_listed(opgauge):
    catalog = json.loads(opgauge.run("list", "--format=json").stdout)
    assert [suite["name"] for suite in catalog["suites"]] == ["resnet50", "llm-decode"]
