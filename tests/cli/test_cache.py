"""A case is reused only while nothing that it depends on has changed."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest
from conftest import needs_python


@pytest.fixture(autouse=True)
def configured(opgauge):
    opgauge.write("opgauge.yaml", "cache: {enabled: true}")


def is_cached(opgauge, *arguments, **options):
    [case] = opgauge.compare("add", "--shape=4", *arguments, **options)["cases"]
    return case["cached"]


def database(opgauge):
    return closing(
        sqlite3.connect(opgauge.folder / "cache" / "opgauge.sqlite", isolation_level=None)
    )


def test_a_cached_case_is_the_same_and_is_marked(opgauge):
    arguments = [
        "matmul",
        "--shape=8",
        "--instances",
        "--impl=openblas",
        "--meters=power_consumption_w,memory_usage_mb",
    ]
    first, second = opgauge.compare(*arguments), opgauge.compare(*arguments, "--shape=9")
    again, other = second["cases"]
    assert 0 < again.pop("cache_age_s") < 300
    assert (again, other["cached"]) == (first["cases"][0] | {"cached": True}, False)
    assert (
        opgauge.compare(*arguments)["environment"]["libraries"] == first["environment"]["libraries"]
    )
    assert "float32 [cached, " in opgauge.run("compare", "--max-time=0.01", *arguments).stdout


def test_sources_headers_settings_and_variables_are_in_the_key(opgauge):
    opgauge.write("tile.h", "#define TILE 1")
    source = "--impl=" + opgauge.add_kernel(top='#include "tile.h"')
    assert [is_cached(opgauge, source) for _ in range(2)] == [False, True]
    opgauge.write("tile.h", "#define TILE 1")
    assert is_cached(opgauge, source), "saved again, but the same"
    opgauge.write("tile.h", "#define TILE 2")
    assert not is_cached(opgauge, source)
    for change in (
        "--seed=1",
        "--cflags=-O1",
        "--impl=native",
        "--cache-state=cold",
        "--atol=1e-6",
        "--no-cache",
    ):
        assert not is_cached(opgauge, source, change), change
    assert not is_cached(opgauge, source, env={"TILE": "3"})
    assert is_cached(opgauge, source, "--fail-threshold-ms=1000")


@needs_python
def test_so_is_what_python_imports_or_reads_and_a_hit_starts_no_python(opgauge):
    file = opgauge.write(
        "outer.py",
        """
        open("starts", "a").write(open("tile.txt").read())
        def add(a, b):
            import inner
            return inner.plus(a, b)
        """,
    )
    versions = {"tile.txt": "1", "inner.py": "def plus(a, b): return a + b"}
    for name, text in versions.items():
        opgauge.write(name, text)
    assert not is_cached(opgauge, f"--impl={file}")
    (opgauge.folder / "starts").unlink()
    assert is_cached(opgauge, f"--impl={file}")
    assert not (opgauge.folder / "starts").exists()
    for name, text in versions.items():
        opgauge.write(name, text.replace("1", "2").replace("a + b", "b + a"))
        assert not is_cached(opgauge, f"--impl={file}"), name


@needs_python
def test_so_are_a_reference_and_its_input_files(opgauge):
    import numpy as np

    def run():
        return opgauge.compare("--reference=twice.py", "--input=x.npy")["cases"][0]["cached"]

    opgauge.write("twice.py", "def twice(x): return x + x")
    np.save(opgauge.folder / "x.npy", np.linspace(0, 1, 9))
    assert [run(), run()] == [False, True]
    np.save(opgauge.folder / "x.npy", np.linspace(0, 2, 9))
    assert not run()
    opgauge.write("twice.py", "def twice(x): return x * 2")
    assert not run()


def test_a_fault_or_a_source_edited_during_the_run_is_not_kept(opgauge):
    wrong = "--impl=" + opgauge.add_kernel("wrong.c", then="c[0] = 9;")
    assert not any(is_cached(opgauge, wrong, "--impl=native", status=1) for _ in range(2))
    opgauge.write("tile.h", "")
    edits = opgauge.add_kernel(
        top='#include "tile.h"', then='if (calls == 1) fclose(fopen("tile.h", "w"));'
    )
    assert not any(is_cached(opgauge, f"--impl={edits}") for _ in range(2))


def test_it_is_off_unless_asked_for(opgauge):
    (opgauge.folder / "opgauge.yaml").unlink()
    assert [is_cached(opgauge, "--impl=native", "--cache") for _ in range(2)] == [False, True]
    assert not is_cached(opgauge, "--impl=native")
    opgauge.write("opgauge.yaml", "cache: {enabled: false, directory: mine}")
    assert not any(is_cached(opgauge, "--impl=native") for _ in range(2))
    assert not (opgauge.folder / "mine").exists()
    opgauge.write("opgauge.yaml", "cache: {directory: mine}")
    assert [is_cached(opgauge, "--impl=native") for _ in range(2)] == [False, True]
    opgauge.write("opgauge.yaml", "cache: {directory: mine, expiration: 0.001}")
    time.sleep(0.002)
    assert not is_cached(opgauge, "--impl=native")


def test_the_cpu_that_a_run_starts_on_does_not_matter(opgauge):
    cpus = [str(cpu) for cpu in sorted(os.sched_getaffinity(0))]
    starts = [
        ("taskset", "-c", cpu, "taskset", "-c", ",".join(cpus)) for cpu in (cpus[0], cpus[-1])
    ]
    found = [is_cached(opgauge, "--impl=native", "--threads=1", prefix=one) for one in starts]
    assert found == [False, True]


def test_runs_share_it_at_once_and_any_may_be_killed(opgauge):
    command = [
        "compare",
        "add",
        "--shape=1..6",
        "--impl=native",
        "--threads=1",
        "--max-time=0.01",
        "--format=json",
    ]
    runs = [opgauge.start(*command, f"--seed={seed}") for seed in range(5)]
    for run in runs[:2]:
        time.sleep(0.5)
        run.kill()
    assert [run.communicate()[1] for run in runs] == [""] * 5
    assert all(
        case["cached"] for case in json.loads(opgauge.run(*command, "--seed=4").stdout)["cases"]
    )
    assert len(json.loads(opgauge.run(*command, "--seed=0").stdout)["cases"]) == 6
    with database(opgauge) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert store.execute("PRAGMA user_version").fetchall() == [(1,)]


@pytest.mark.parametrize(
    ("damage", "words"),
    [("PRAGMA user_version = 2", "format version is 2"), ("", "not a database")],
)
def test_a_store_that_cannot_be_read_is_left_alone(opgauge, damage, words):
    is_cached(opgauge, "--impl=native")
    file = opgauge.folder / "cache" / "opgauge.sqlite"
    with database(opgauge) as store:
        store.execute(damage)
    if not damage:
        file.write_text("something else entirely, and long enough to be looked at" * 9)
    before = file.read_bytes()
    done = opgauge.run("compare", "add", "--shape=4", "--impl=native")
    assert words in done.stderr
    assert "native is right" in done.stdout
    assert file.read_bytes() == before


def test_a_damaged_entry_is_measured_again(opgauge):
    is_cached(opgauge, "--impl=native")
    with database(opgauge) as store:
        store.execute("UPDATE cached_cases SET document = '{}'")
    assert [is_cached(opgauge, "--impl=native") for _ in range(2)] == [False, True]
