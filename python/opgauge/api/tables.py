"""The rows of each kind of result, for a data frame."""

from collections.abc import Callable
from typing import Any

Json = dict[str, Any]
Rows = list[Json]


def flat(record: Json) -> Json:
    """Intervals get a column for each end; other lists and objects are left out."""
    row = {name: value for name, value in record.items() if not isinstance(value, dict | list)}
    if "speedup_interval" in record:
        row["speedup_low"], row["speedup_high"] = record["speedup_interval"]
    return row


def picked(record: Json, *names: str) -> Json:
    return {name: record.get(name) for name in names}


def comparison_rows(data: Json) -> Rows:
    if "candidates" in data:
        return [flat(one) for one in data["candidates"]]
    return [
        picked(case, "op", "shape", "dtype", "pass") | flat(one) | one.get("metrics", {})
        for case in data["cases"]
        for one in case["results"]
    ]


def tuning_rows(data: Json) -> Rows:
    return [
        picked(run, "op", "shape", "dtype") | {"trial": number} | trial["params"] | flat(trial)
        for run in data["runs"]
        for number, trial in enumerate(run["trials"], 1)
    ]


def history_rows(data: Json) -> Rows:
    points = [flat(series) | point for series in data["series"] for point in series["points"]]
    return points or list(data["runs"])


MAIN_ROWS: dict[str, Callable[[Json], Rows]] = {
    "opgauge.compare/1": comparison_rows,
    "opgauge.analyze/1": lambda data: data["operators"] or data["host_operators"],
    "opgauge.diff/1": lambda data: data["operators"],
    "opgauge.tune/1": tuning_rows,
    "opgauge.history/1": history_rows,
    "opgauge.tensile/1": lambda data: [
        picked(size, "size", "problem_type", "config") | {"rank": rank} | one
        for size in data["sizes"]
        for rank, one in enumerate(size["candidates"], 1)
    ],
    "opgauge.tensile-results/1": lambda data: [
        picked(library, "path", "problem_type") | winner
        for library in data["libraries"]
        for winner in library["winners"]
    ],
    "opgauge.tensile-check/1": lambda data: data["kernels"],
}


def rows_of(data: Json, table: str | None) -> Rows:
    if table is None:
        return MAIN_ROWS[data["schema"]](data)
    if table == "projection" and table in data:
        return [flat(case) | flat(case.get("best", {})) for case in data[table]["cases"]]
    tables = [
        name
        for name, value in data.items()
        if isinstance(value, list) and all(isinstance(one, dict) for one in value)
    ]
    if table not in tables:
        raise KeyError(f"this result has no table '{table}', but {', '.join(tables)}")
    return [flat(one) for one in data[table]]
