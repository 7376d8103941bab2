"""Reads a table of shipped winners, and asks `opgauge tensile` about their problems."""

import csv
import json
import os
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("OPGAUGE_PROGRAM", ROOT / "build" / "opgauge"))

Row = dict[str, str]
Size = tuple[int, ...]
Tile = tuple[int, int]

SETTING_COLUMNS = {
    "ARCH": "arch",
    "CUs": "cus",
    "TRANSA": "transA",
    "TRANSB": "transB",
    "DataType": "type_mfma",
    "DataTypeA": "type_a",
    "DataTypeB": "type_b",
    "DestDataType": "type_dest",
    "ComputeDataType": "type_compute",
}


def read_table(path: Path) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def read_winners(path: Path) -> list[Row]:
    """One for each problem, less those that were copied from another architecture."""
    return [
        row
        for row in read_table(path)
        if row.get("primary", "1") == "1" and row.get("copied") != "arch"
    ]


def size_of(row: Row) -> Size:
    return tuple(int(row[name]) for name in ("M", "N", "batch", "K"))


def tile_of(row: Row) -> Tile:
    return int(row["MT0"]), int(row["MT1"])


def is_expressible(row: Row) -> bool:
    """Not written by hand, and with both operands in LDS, in the instruction's own type."""
    if row["custom_kernel"] == "1" or row["direct_to_vgpr"]:
        return False
    converts = row["type_mfma"] == "H" and "F8" in (row["type_a"], row["type_b"])
    if not (converts and row["lds_bytes"]):
        return True
    buffers = 2 - int(row["one_lds_buffer"])
    return int(row["lds_bytes"]) >= 2 * buffers * sum(tile_of(row)) * int(row["DepthU"])


def by_settings(winners: Iterable[Row]) -> list[list[Row]]:
    groups: dict[tuple[str, ...], list[Row]] = defaultdict(list)
    for row in winners:
        groups[tuple(row[column] for column in SETTING_COLUMNS.values())].append(row)
    return list(groups.values())


def run_tensile(*arguments: object) -> str:
    command = [str(PROGRAM), "tensile", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise SystemExit(done.stderr)
    return done.stdout


def propose(group: Sequence[Row], *options: object, **more_settings: object) -> str:
    """The report for winners that share their settings."""
    settings = {key: group[0][column] for key, column in SETTING_COLUMNS.items()}
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "settings.yaml"
        file.write_text(
            json.dumps({**settings, "Sizes": [size_of(row) for row in group], **more_settings})
        )
        return run_tensile(file, *options)


def candidates_of(
    winners: Sequence[Row], *options: object, **settings: object
) -> list[tuple[Row, list[dict[str, Any]]]]:
    found = []
    for group in by_settings(winners):
        sizes = json.loads(propose(group, "--format=json", *options, **settings))["sizes"]
        by_size = {tuple(one["size"]): one["candidates"] for one in sizes}
        found += [(row, by_size[size_of(row)]) for row in group]
    return found
