"""Runs the built program for the benchmarks, and prints their tables."""

import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("OPGAUGE_PROGRAM", ROOT / "build" / "opgauge"))

Json = dict[str, Any]


def compare(*arguments: object) -> Json:
    """The JSON report of `opgauge compare`. A fault ends the benchmark."""
    command = [str(PROGRAM), "compare", "--format", "json", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        messages = [line for line in done.stdout.splitlines() if '"message"' in line]
        raise SystemExit("\n".join([f"{' '.join(command)} failed:", *messages, done.stderr]))
    report: Json = json.loads(done.stdout)
    return report


def print_header(titles: Sequence[str]) -> None:
    print_row(titles)
    print_row(["---"] + ["---:"] * (len(titles) - 1))


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
