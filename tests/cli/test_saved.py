"""`opgauge report`: a saved result renders as its run did."""

import csv
import io
import json
import random
import re

import pytest
from saved_results import COMMANDS, HOSTILE, hostile_profile, save

FIGURE = re.compile(r"-?\d+\.\d+")


def parsed(text):
    return json.loads(text, parse_float=lambda digits: float(f"{float(digits):.9g}"))


@pytest.mark.parametrize("kind", COMMANDS)
def test_nothing_is_lost(opgauge, kind):
    measures = kind not in ("analyze", "hostile", "diff", "tensile")
    formats = ("text", "table", "csv")
    saved = save(opgauge, kind, *(f"--export={one}=first.{one}" for one in formats if measures))
    again = opgauge.run("report", saved, "--format=json").stdout
    assert parsed(again) == parsed((opgauge.folder / saved).read_text())
    for name in formats[: 2 if kind == "tensile" else 3]:
        if measures:
            first = (opgauge.folder / f"first.{name}").read_text()
        else:
            first = opgauge.run(*COMMANDS[kind](opgauge), "--format", name).stdout
        later = opgauge.run("report", saved, "--format", name).stdout
        # A figure that lies halfway may round either way, once it has been through JSON.
        assert FIGURE.sub("#", later).split() == FIGURE.sub("#", first).split()
        figures = [[float(one) for one in FIGURE.findall(text)] for text in (later, first)]
        assert figures[0] == pytest.approx(figures[1], rel=0.011, abs=0.011)


def test_a_file_as_windows_saves_it(opgauge):
    file = opgauge.folder / save(opgauge, "hostile")
    clean = opgauge.run("report", file).stdout
    file.write_bytes(file.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert opgauge.run("report", file).stdout == clean


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is not JSON"),
        ("[" * 5000, "nested too deeply"),
        ('{"schema": "opgauge.compare/1",\n}', "it is not JSON: parse error at line 2, column 1"),
        ("{}", "no 'schema'"),
        ('{"schema": "opgauge.compare/2"}', "did you mean 'opgauge.compare/1'"),
        (
            '{"schema": "opgauge.compare/1", "environment": {"version": 1}}',
            "environment.version: expected a text",
        ),
    ],
)
def test_what_is_no_result_is_refused_with_its_place(opgauge, text, cause):
    error = opgauge.run("report", opgauge.write("odd.json", text), status=2).stderr
    assert "odd.json" in error
    assert cause in error


def places_in(value):
    for key in value if isinstance(value, dict) else range(min(len(value), 3)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places_in(value[key])


@pytest.mark.parametrize("kind", ["gate", "contest", "analyze", "diff", "tune", "tensile"])
def test_a_damaged_result_never_crashes(opgauge, kind):
    file = opgauge.folder / save(opgauge, kind)
    whole, chance = file.read_text(), random.Random(kind)
    for _ in range(80):
        damaged = json.loads(whole)
        holder, key = chance.choice(list(places_in(damaged)))
        holder[key] = chance.choice([None, 0, -1, 1e300, 10**9, "", [], {}])
        file.write_text(json.dumps(damaged))
        with opgauge.start(
            "report", file, "--format", chance.choice(["html", "text", "csv"])
        ) as process:
            error = process.communicate()[1]
        assert process.returncode in (0, 2), (key, holder[key], error)


def test_names_stay_text(opgauge):
    def report(name):
        return opgauge.run("analyze", hostile_profile(opgauge), "--format", name).stdout

    assert {one["name"] for one in json.loads(report("json"))["operators"]} == set(HOSTILE)
    cells = {row[0] for row in csv.reader(io.StringIO(report("csv")))}
    assert {"'=cmd()", 'a"b,c\\d'} <= cells
    assert "<script>" not in report("table")
    assert all(name in report("text") for name in HOSTILE)
    assert "<script>alert" not in report("html")
