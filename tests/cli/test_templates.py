"""Templates and chart files."""

import csv
import io
import json
import struct
import sys
import venv

import pytest
from saved_results import HOSTILE, QUICK, hostile_race, save

RACE = ("compare", "add", "--shape=64", "--impl=native", *QUICK)
NAMES = "{% for one in cases[0].results %}{{ one.impl }}\n{% endfor %}"


def test_the_templates_of_init_work_once_they_are_named(opgauge):
    opgauge.write("templates/report.txt.j2", "mine")
    opgauge.run("init")
    assert (opgauge.folder / "templates/report.txt.j2").read_text() == "mine"
    opgauge.run("init", "--force")
    config = opgauge.folder / "opgauge.yaml"
    config.write_text(config.read_text().replace("# templates:", "templates:"))
    text = opgauge.run(*hostile_race(), "--export=json=plain.json").stdout
    assert all(name in text for name in HOSTILE)
    assert "TFLOP/s" not in text
    filled = json.loads(opgauge.run("report", "plain.json", "--format=json").stdout)
    assert filled.pop("answer") == text.splitlines()[0]
    assert filled == json.loads(
        opgauge.run("report", "plain.json", "--format=json", "--no-template").stdout
    )


def test_a_configured_template_that_is_missing_is_no_error(opgauge):
    opgauge.write("opgauge.yaml", "report: {templates: {text: gone.j2}}")
    done = opgauge.run(*RACE)
    assert "TFLOP/s" in done.stdout
    assert done.stderr == ""
    assert "'gone.j2' is no file" in opgauge.run(*RACE, "--template=gone.j2", status=2).stderr


def test_values_are_escaped_for_the_format(opgauge):
    saved = save(opgauge, "compare")

    def fill(format_name, text=NAMES):
        template = opgauge.write("names.j2", text)
        return opgauge.run("report", saved, "--template", template, "--format", format_name).stdout

    assert fill("text").splitlines() == HOSTILE
    assert [row[0] for row in csv.reader(io.StringIO(fill("csv")))][1:3] == ["'=cmd()", HOSTILE[2]]
    assert fill("html").startswith("&lt;/script&gt;")
    assert fill("table").startswith("\\</script\\>")
    assert json.loads(fill("json", '["{{ cases[0].results[2].impl }}", {{ interrupted }}]')) == [
        HOSTILE[2],
        False,
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n{% if %}", "line 2"),
        ("\n\n{{ cases[0].shap }}", "line 3: 'dict object' has no attribute 'shap'"),
        ("{{ cases.__class__.__mro__ }}", "unsafe"),
        ("{% include '../secret' %}", "found no template"),
    ],
)
def test_a_broken_template_is_named_and_the_result_still_delivered(opgauge, text, cause):
    opgauge.write("secret", "hidden")
    done = opgauge.run(
        *RACE, "--template", opgauge.write("t/bad.j2", text), "--export=json=r.json", status=2
    )
    assert "bad.j2" in done.stderr
    assert cause in done.stderr
    assert "native is right" in done.stdout
    assert (opgauge.folder / "r.json").exists()


def test_charts_have_the_configured_kinds_style_and_size(opgauge):
    saved = save(opgauge, "compare")
    opgauge.write(
        "opgauge.yaml", "visualization: {enabled: true, style: seaborn, width: 6, height: 4}"
    )
    opgauge.run("report", saved)
    files = sorted((opgauge.folder / "charts").iterdir())
    assert [one.name for one in files] == [
        f"compare-{kind}.png" for kind in ("bar", "line", "scatter")
    ]
    assert {struct.unpack(">II", one.read_bytes()[16:24]) for one in files} == {(600, 400)}

    opgauge.write(
        "opgauge.yaml", "visualization: {charts: [line], output_format: svg, style: seaborn}"
    )
    opgauge.run("report", saved, "--charts=drawn")
    (drawing,) = (opgauge.folder / "drawn").iterdir()
    assert "#eaeaf2" in drawing.read_text()
    assert "<script" not in drawing.read_text()

    opgauge.write("opgauge.yaml", "visualization: {style: gplot}")
    assert "did you mean 'ggplot'" in opgauge.run("report", saved, "--charts=x", status=2).stderr


def test_without_the_libraries_the_measurement_is_still_delivered(opgauge):
    venv.create(opgauge.folder / "bare")
    done = opgauge.run(
        *RACE, "--python=bare", "--charts=c", "--template", opgauge.write("t.j2", "x")
    )
    assert "native is right" in done.stdout
    assert "pip install matplotlib" in done.stderr
    assert "pip install jinja2" in done.stderr
    assert opgauge.run(*RACE, "--python", sys.executable, "--template=t.j2").stdout == "x"


def test_a_format_that_is_not_on_offer_gets_a_warning(opgauge):
    opgauge.write("opgauge.yaml", "report: {formats: [text, JSON]}")
    assert opgauge.run(*RACE, "--format=json").stderr == ""
    assert "csv is not among the report.formats" in opgauge.run(*RACE, "--format=csv").stderr
