"""`opgauge history`."""

import json
import sqlite3
import subprocess

import pytest
from saved_results import HOSTILE, QUICK, hostile_race

RACE = ("add", "--shape=64", "--impl=native", "--threads=1")


def history(opgauge, *words):
    return json.loads(opgauge.run("history", *words, "--format=json").stdout)


def test_it_starts_empty_and_can_be_turned_off(opgauge):
    opgauge.compare(*RACE, env={"OPGAUGE_HISTORY_DIR": "none"})
    assert history(opgauge)["runs"] == []
    assert "no run 1" in opgauge.run("report", "--run=1", status=2).stderr


def test_an_operator_is_followed_over_commits(opgauge):
    def git(*words):
        author = ["-c", "user.name=opgauge", "-c", "user.email=opgauge@localhost"]
        return subprocess.check_output(["git", *author, *words], cwd=opgauge.folder, text=True)

    git("init", "-q")
    git("add", opgauge.write("notes", "a"))
    git("commit", "-qm", "Add notes")
    first = opgauge.compare(*RACE)
    opgauge.write("notes", "b")
    opgauge.compare(*RACE)
    opgauge.compare("matmul", "--shape=8", "--impl=native")

    (series,) = history(opgauge, "add")["series"]
    commit = git("rev-parse", "HEAD")[:10]
    assert [(one["run"], one["commit"]) for one in series["points"]] == [
        (1, commit),
        (2, commit + "+"),
    ]
    assert series["points"][0]["time_ms"] == pytest.approx(
        first["cases"][0]["results"][0]["time_ms"]
    )
    assert [one["id"] for one in history(opgauge, "--last=2")["runs"]] == [3, 2]
    assert [one["run"] for one in history(opgauge, "add", "--last=1")["series"][0]["points"]] == [2]
    assert "matmul 8x8x8 float32" in history(opgauge, "matmul", "--shape=8")["warnings"][0]
    assert "not paired" in opgauge.run("history", "add").stdout
    assert (
        json.loads(opgauge.run("report", "--run=1", "--format=json").stdout)["environment"]
        == first["environment"]
    )
    opgauge.run("history", "add", "--charts=drawn")
    assert (opgauge.folder / "drawn/history-line.png").exists()


def test_machines_and_settings_are_never_mixed(opgauge):
    for more in ((), (), ("--cache-state=cold",)):
        opgauge.compare(*RACE, *more)
    with sqlite3.connect(opgauge.folder / "history/history.sqlite") as store:
        store.execute("UPDATE runs SET machine = 'another' WHERE id = 1")
    assert [len(one["points"]) for one in history(opgauge, "add")["series"]] == [1, 1, 1]
    for name in ("text", "table", "html", "csv", "json"):
        done = opgauge.run("history", "add", "--format", name)
        assert "from 2 machines" in done.stdout + done.stderr


def test_it_outlasts_the_cache_and_counts_a_cached_time_once(opgauge):
    opgauge.compare(*RACE, "--cache")
    assert opgauge.compare(*RACE, "--cache")["cases"][0]["cached"]
    (opgauge.folder / "cache/opgauge.sqlite").unlink()
    assert len(history(opgauge)["runs"]) == 2
    assert len(history(opgauge, "add")["series"][0]["points"]) == 1


def test_faults_tunings_and_odd_names_are_kept(opgauge):
    opgauge.run(*hostile_race())
    opgauge.race_add(opgauge.add_kernel(then="c[0] = 7;"), status=1)
    opgauge.run("tune", "add", "--shape=64", "--budget=2", *QUICK)
    assert [one["command"] for one in history(opgauge)["runs"]] == ["tune", "compare", "compare"]
    for name in HOSTILE:
        assert {one["impl"] for one in history(opgauge, "add", f"--impl={name}")["series"]} == {
            name
        }
    assert history(opgauge, "add", "--impl=kernel.c")["series"][0]["points"][0]["status"] == "wrong"


def test_a_damaged_history_costs_no_measurement_and_is_left_alone(opgauge):
    file = opgauge.folder / opgauge.write("history/history.sqlite", "no database" * 100)
    done = opgauge.run("compare", *RACE, "--max-time=0.01")
    assert "not in the history" in done.stderr
    assert "native is right" in done.stdout
    assert file.read_text() == "no database" * 100
    assert "history.sqlite" in opgauge.run("history", status=2).stderr
