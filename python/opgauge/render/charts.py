"""The charts of src/report/page/chart.h as files, by matplotlib."""

import json
import os
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

import matplotlib.style
from matplotlib import ticker
from matplotlib.figure import Figure

from opgauge.errors import RefusalError, suggestion
from opgauge.render.units import FORMATS

Json = dict[str, Any]

# The configuration knows three kinds.
KINDS = {"bar": "bar", "stack": "bar", "line": "line", "scatter": "scatter"}
MARKERS = "os^DPvX*"
DASHES = ("-", "--", ":", "-.")
HATCHES = ("", "//", "--", "..")
COLOURS = {"good": "#009e73", "caution": "#e08a00", "bad": "#d55e00", "dim": "#7d8691"}
DOTS_PER_INCH = 100
MOST_PIXELS = 10**8


def style_called(name: str) -> str:
    """matplotlib renamed its seaborn styles in version 3.6."""
    styles = ["default", *matplotlib.style.available]
    for spelling in (name, name.lower(), name.lower().replace("seaborn", "seaborn-v0_8", 1)):
        if spelling in styles:
            return spelling
    raise RefusalError(f"visualization.style: unknown style '{name}'{suggestion(name, styles)}")


def plain(text: str, most: int = 56) -> str:
    shown = "".join(letter if letter.isprintable() else " " for letter in text)
    return shown if len(shown) <= most else f"{shown[: most * 2 // 3]}…{shown[-most // 3 :]}"


def set_axis(plot: Any, side: str, axis: Json) -> None:
    ruler = getattr(plot, f"{side}axis")
    ruler.set_label_text(plain(axis["title"]))
    if names := axis["names"]:
        places = range(0, len(names), -(-len(names) // 12))
        ruler.set_ticks(places, [plain(names[at], 14) for at in places])
        return
    if axis["log"]:
        getattr(plot, f"set_{side}scale")("log")
        low, high = ruler.get_view_interval()
        steps = (1,) if high / low > 1e3 else (1, 2, 5)
        ruler.set_major_locator(
            ticker.LogLocator(subs=steps) if high / low > 6 else ticker.AutoLocator()
        )
        ruler.set_minor_locator(ticker.NullLocator())
    ruler.set_major_formatter(lambda value, _: FORMATS[axis["unit"]](value))


def draw_rows(plot: Any, chart: Json) -> None:
    rows = chart["rows"]
    origin = 1 if chart["x"]["unit"] == "ratio" else 0
    places, labels = list[int](), list[str]()
    for number, row in enumerate(rows):
        if row["group"] and (number == 0 or row["group"] != rows[number - 1]["group"]):
            beside = {"va": "center", "weight": "bold", "transform": plot.get_yaxis_transform()}
            plot.text(0.01, len(labels) + 0.1, plain(row["group"], 70), **beside)
            labels.append("")
        places.append(len(labels))
        labels.append(plain(row["label"]))
    for place, row in zip(places, rows, strict=True):
        start = origin
        for part, value in enumerate(row["values"]):
            colour = COLOURS.get(row["style"], f"C{part}")
            plot.barh(place, value - origin, 0.7, start, color=colour, hatch=HATCHES[part % 4])
            start += value
        if "range" in row:
            plot.plot(
                row["range"],
                [place, place],
                "|-",
                color=matplotlib.rcParams["text.color"],
                lw=1,
                mew=1,
            )
        plot.text(
            1.01, place, plain(row["text"]), va="center", transform=plot.get_yaxis_transform()
        )
    plot.axvline(origin, color="grey", lw=1)
    plot.set_yticks(places, [labels[place] for place in places])
    plot.set_ylim(max(len(labels), 3) - 0.5, -0.7)
    plot.yaxis.grid(False)
    if chart["parts"]:
        plot.legend(plot.patches[: len(chart["parts"])], chart["parts"])


def draw_series(plot: Any, chart: Json) -> None:
    lines = []
    for index, series in enumerate(chart["series"]):
        marker, dashes = MARKERS[index % len(MARKERS)], DASHES[index % len(DASHES)]
        look: dict[str, Json] = {
            "points": {"marker": marker, "ls": "", "alpha": 0.8},
            "line": {"marker": marker, "ls": dashes},
            "steps": {"drawstyle": "steps-post"},
            "guide": {"color": "grey", "ls": dashes, "lw": 1.2},
        }
        points = series["points"]
        lines += plot.plot(
            [at["x"] for at in points], [at["y"] for at in points], **look[series["mark"]]
        )
        for at in points:
            if "range" in at:
                plot.plot([at["x"], at["x"]], at["range"], color=lines[-1].get_color(), lw=1)
    # A legend leaves out a name that starts with an underscore.
    plot.legend(lines, [" " + plain(series["name"]) for series in chart["series"]])
    set_axis(plot, "y", chart["y"])


def save(chart: Json, file: Path, size: tuple[float, float]) -> None:
    figure = Figure(size, DOTS_PER_INCH, layout="constrained")
    plot = figure.subplots()
    (draw_rows if chart["rows"] else draw_series)(plot, chart)
    set_axis(plot, "x", chart["x"])
    plot.set_title(plain(chart["title"], 100))
    figure.supxlabel(plain(chart["caption"], 160), fontsize="small")
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(draft, format=file.suffix[1:], dpi=DOTS_PER_INCH)
        draft.replace(file)
    except OSError as error:
        if draft.exists():
            draft.unlink()
        raise RefusalError(f"cannot write '{file}': {error.strerror}") from None


def perform(job: Json) -> Json:
    width, height = job["size"]
    if width * height * DOTS_PER_INCH**2 > MOST_PIXELS:
        raise RefusalError(f"visualization: {width:g} by {height:g} is too large; it is in inches")
    warnings.simplefilter("ignore")  # Of glyphs that a font lacks.
    # Users' text is no formula.
    matplotlib.style.use(
        [style_called(job["style"]), {"text.parse_math": False, "text.usetex": False}]
    )
    files, counts = [], Counter[str]()
    for chart in json.loads(job["charts"]):
        kind = KINDS.get(chart["kind"], "")
        if kind not in job["kinds"]:
            continue
        counts[kind] += 1
        number = f"-{counts[kind]}" if counts[kind] > 1 else ""
        file = Path(job["folder"]) / f"{job['name']}-{kind}{number}.{job['format']}"
        save(chart, file, (width, height))
        files.append(str(file))
    return {"files": files}
