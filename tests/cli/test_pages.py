"""`--format html`, in a real browser."""

import json

import pytest
from browser import CHROMIUM, Browser
from pages import write_trace
from saved_results import COMMANDS, HOSTILE, hostile_race, save

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")

CHARTS = {
    "compare": [
        "Speed-up over the baseline",
        "Time against size: add float32",
        "Roofline",
        "The samples",
    ],
    "contest": ["Speed-up over the baseline"],
    "analyze": ["Each device's span", "The heaviest operators", "Distance from the roof"],
    "diff": ["The operators that changed most", "Each operator, before and after"],
    "replay": ["Convergence", "Time by size", "Which parameters matter"],
    "tensile": ["Kernels in each file"],
}


@pytest.fixture(scope="module")
def browser():
    one = Browser()
    yield one
    one.close()


def show(browser, opgauge, *words):
    opgauge.run(*words, "--format=html", "--output=page.html")
    browser.open((opgauge.folder / "page.html").as_uri())


def texts(browser, selector):
    return browser.ask(
        f"[...document.querySelectorAll({selector!r})].map((one) => one.textContent)"
    )


@pytest.mark.parametrize("kind", COMMANDS)
def test_a_page_needs_nothing_else_and_draws_all_its_charts(opgauge, browser, kind):
    show(browser, opgauge, "report", save(opgauge, kind))
    browser.ask("document.querySelectorAll('details').forEach((one) => (one.open = true))")
    browser.wait_for("!document.querySelector('[data-chart]:empty')")
    assert browser.errors() == []
    asked = {one["request"]["url"] for one in browser.seen("Network.requestWillBeSent")}
    assert asked <= {(opgauge.folder / "page.html").as_uri(), "data:,"}
    assert set(CHARTS.get(kind, ())) <= set(texts(browser, "h3"))
    assert "NaN" not in browser.ask("document.querySelector('main').innerHTML")
    assert browser.ask("document.documentElement.scrollWidth <= innerWidth")
    assert texts(browser, "h1")[0].endswith(".")


def test_it_leads_with_the_answer_and_keeps_names_as_text(opgauge, browser):
    show(browser, opgauge, *hostile_race(), "--export=text=result.txt")
    assert texts(browser, "h1") == (opgauge.folder / "result.txt").read_text().splitlines()[:1]
    assert set(HOSTILE) <= set(texts(browser, "td")) & set(texts(browser, ".legend bdi"))
    assert browser.seen("Page.javascriptDialogOpening") == []
    assert browser.ask("document.querySelectorAll('main script').length") == 0


def test_tables_sort_by_value_across_units(opgauge, browser):
    show(browser, opgauge, *COMMANDS["analyze"](opgauge))
    folds = "[...document.querySelectorAll('details')]"
    table = f"{folds}.find((one) => one.innerText.startsWith('Executions'))"
    rows = f"[...{table}.querySelectorAll('tbody tr')].map((row) => row.cells[2].textContent)"
    heaviest_first = browser.ask(rows)
    assert {text.split()[1] for text in heaviest_first} >= {"ms", "µs"}
    browser.ask(f"{table}.querySelectorAll('th')[2].click()")
    assert browser.ask(rows) == heaviest_first[::-1]
    browser.ask(f"{table}.querySelectorAll('th')[2].click()")
    assert browser.ask(rows) == heaviest_first


def test_the_timeline_zooms_and_the_theme_changes(opgauge, browser):
    show(browser, opgauge, *COMMANDS["hostile"](opgauge)[:2])
    assert texts(browser, "#timeline output") == ["19.9 ms of 19.9 ms"]
    picture = "document.querySelector('canvas').toDataURL()"
    whole = browser.ask(picture)
    browser.ask("document.querySelector('#timeline button').click()")
    assert texts(browser, "#timeline output") == ["9.95 ms of 19.9 ms"]
    assert browser.ask(picture) != whole
    background = "getComputedStyle(document.body).backgroundColor"
    light = browser.ask(background)
    browser.ask("document.getElementById('theme').click()")
    assert browser.ask(background) != light


def test_the_parameter_that_decides_the_time_matters_most(opgauge, browser):
    show(browser, opgauge, *COMMANDS["replay"](opgauge))
    charts = json.loads(texts(browser, "#charts")[0])
    shares = {row["label"]: row["values"][0] for row in charts[-1]["rows"]}
    assert shares == pytest.approx({"size": 1, "flavour": 0}, abs=0.01)


def test_a_long_timeline_is_merged_and_loses_no_event(opgauge):
    write_trace(opgauge.folder / "long.json", 180_000)
    tracks = json.loads(opgauge.run("analyze", "long.json", "--timeline", "--format=json").stdout)[
        "timeline"
    ]
    slices = [one for track in tracks["tracks"] for one in track["slices_ns"]]
    assert len(slices) <= 90_000
    assert sum(count for *_, count in slices) == 120_000
    assert len(opgauge.run("analyze", "long.json", "--format=html").stdout.encode()) < 5e6
