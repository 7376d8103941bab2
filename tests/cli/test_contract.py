"""What is released stays. After adding to it, run contract.py; a line is never taken out."""

import json
import sqlite3
from contextlib import closing

import contract
import pytest
from client import Client
from contract import PINNED
from profiles import report

QUICK = ("--max-time=0.01", "--threads=1")


@pytest.mark.parametrize("name", contract.LISTS)
def test_nothing_that_is_pinned_has_gone(opgauge, name):
    pinned = contract.pinned(name)
    assert pinned
    assert sorted(pinned - contract.LISTS[name](opgauge)) == []


def test_a_plugin_that_was_compiled_against_the_first_header_runs(opgauge):
    [result] = opgauge.race_add(PINNED / "first_abi.c", more=["--threads=1"]).values()
    assert (result["status"], result["message"]) == ("ok", "add 4x25 on 1 thread")


@pytest.mark.parametrize("file", sorted(PINNED.glob("results/*.json")), ids=lambda one: one.stem)
def test_a_saved_result_opens_whole(opgauge, file):
    saved = json.loads(file.read_text())
    again = report(opgauge, "report", file)
    assert set(contract.fields_in(saved, "")) <= set(contract.fields_in(again, ""))
    assert "<html" in opgauge.run("report", file, "--format=html").stdout


def rows_of(file):
    with closing(sqlite3.connect(file)) as database:
        lines = database.iterdump()
        return {
            line for line in lines if line.startswith("INSERT") and "sqlite_sequence" not in line
        }


def test_stores_of_format_1_open_and_keep_their_rows(opgauge):
    places = {"history": "history", "tuning": "cache", "opgauge": "cache", "jobs": "state"}
    files = [opgauge.folder / folder / f"{name}.sqlite" for name, folder in places.items()]
    for file in files:
        contract.restore(PINNED / f"stores-1/{file.stem}.sql", file)
    before = [rows_of(file) for file in files]
    assert all(before)

    assert [run["command"] for run in report(opgauge, "history")["runs"]] == [
        "compare",
        "tune",
        "compare",
    ]
    assert report(opgauge, "report", "--run=1")["cases"][0]["shape"] == "64"
    assert opgauge.compare("add", "--shape=64", "--impl=native", "--cache", "--threads=1")["cases"]
    assert opgauge.run("tune", "add", "--shape=2048", "--budget=2", *QUICK).stderr == ""
    with opgauge.start("serve", "--port=0", "--state-dir=state") as process:
        try:
            [job] = Client(process).get("/api/jobs")["jobs"]
        finally:
            process.kill()
    assert job["state"] == "done"
    assert all(old <= rows_of(file) for old, file in zip(before, files, strict=True))
