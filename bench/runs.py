"""Runs the built program for the benchmarks, and prints their tables."""

import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("OPGAUGE_PROGRAM", ROOT / "build" / "opgauge"))

os.environ.setdefault("OPGAUGE_HISTORY_DIR", "none")

Json = dict[str, Any]


def compare(*arguments: object, tuned: bool = False, may_fail: bool = False) -> Json:
    """Native runs untuned unless asked, whatever the user's store holds."""
    untuned = [] if tuned else ["--no-tuned"]
    return report_of("compare", "--no-cache", *untuned, *arguments, may_fail=may_fail)


def tune(*arguments: object) -> Json:
    return report_of("tune", *arguments)


def report_of(name: str, *arguments: object, may_fail: bool = False) -> Json:
    """A command's JSON report. A fault ends the benchmark, unless one is expected."""
    command = [str(PROGRAM), name, "--format=json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, int(may_fail)):
        messages = [line for line in done.stdout.splitlines() if '"message"' in line]
        raise SystemExit("\n".join([f"{' '.join(command)} failed:", *messages, done.stderr]))
    report: Json = json.loads(done.stdout)
    return report


def against_best_peer(case: Json) -> tuple[float, str]:
    """Native is the baseline, so each peer's speed-up is paired with it directly."""
    peers = [one for one in case["results"] if one["impl"] != "native" and one["status"] == "ok"]
    best = max(peers, key=lambda one: one["speedup"])
    return 1 / best["speedup"], best["impl"]


def print_ratios(columns: dict[str, dict[str, tuple[float, str]]]) -> None:
    """Each column has a figure and the peer behind it, by shape."""
    print_header(["shape", *columns])
    for shape in next(iter(columns.values())):
        print_row(
            [shape] + ["{:.2f} {}".format(*cells[shape]).strip() for cells in columns.values()]
        )
    every = [[figure for figure, _ in cells.values()] for cells in columns.values()]
    print_row(["**geometric mean**"] + [f"**{geometric_mean(one):.2f}**" for one in every])
    print_row(["**lowest**"] + [f"**{min(one):.2f}**" for one in every])


def print_header(titles: Sequence[str]) -> None:
    print_row(titles)
    print_row(["---"] + ["---:"] * (len(titles) - 1))


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
