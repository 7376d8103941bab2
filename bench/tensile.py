"""The figures of docs/tensile.md.

    build/venv/bin/python bench/tensile.py DATA [recall] [validity] [grid]

DATA is a folder with winners_*.csv, validity_*.csv and config_gfx950.yaml.
"""

import json
import re
import sys
import tempfile
import time
import zlib
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import numpy as np
from runs import ROOT, Json, print_header, print_row

sys.path.append(str(ROOT / "scripts"))
from fit_tensile_prior import fit_prior, gather_choices
from tensile_winners import (
    Row,
    Tile,
    candidates_of,
    is_expressible,
    read_table,
    read_winners,
    run_tensile,
    size_of,
    tile_of,
)

FOLDS = 5
PLACES = (1, 6, 16)

Ranked = list[tuple[Row, list[Tile]]]


def rank(winners: Sequence[Row], *options: object, **settings: object) -> Ranked:
    return [
        (row, [tuple(one["macro_tile"]) for one in candidates])
        for row, candidates in candidates_of(winners, *options, **settings)
    ]


def rank_by_frequency(known: Sequence[Row], asked: Sequence[Row], minds_size: bool) -> Ranked:
    tiles = [tile for tile, _ in Counter(map(tile_of, known)).most_common()]

    def overhangs(tile: Tile, row: Row) -> bool:
        return any(side >= 2 * max(own, 16) for side, own in zip(tile, size_of(row), strict=False))

    return [
        (row, sorted(tiles, key=lambda tile: minds_size and overhangs(tile, row))) for row in asked
    ]


def print_recall(title: str, ranked: Ranked) -> None:
    shares = [np.mean([tile_of(row) in tiles[:n] for row, tiles in ranked]) for n in PLACES]
    print_row([title, len(ranked), *(f"{share:.1%}" for share in shares)])


def recall(data: Path, scratch: Path) -> None:
    winners = read_winners(data / "winners_gfx942.csv")
    choices = gather_choices(winners)
    prior = scratch / "prior.yaml"
    ours: Ranked = []
    controls: dict[bool, Ranked] = {False: [], True: []}
    # By M and N alone, so that a size with another K, batch or type is not fitted on either.
    folds = np.array([zlib.crc32(f"{row['M']},{row['N']}".encode()) % FOLDS for row in winners])
    for fold in range(FOLDS):
        known = [winners[i] for i in np.flatnonzero(folds != fold)]
        asked = [winners[i] for i in np.flatnonzero(folds == fold)]
        prior.write_text(fit_prior(choices, folds != fold))
        ours += rank(asked, "--prior", prior)
        for minds_size, ranked in controls.items():
            ranked += rank_by_frequency(known, asked, minds_size)

    print_header(["ranking", "problems", *(f"first {n}" for n in PLACES)])
    print_recall("gfx942, cross-validated", ours)
    print_recall("its problems with 304 CUs", [one for one in ours if one[0]["cus"] == "304"])
    print_recall("control: the most frequent tiles", controls[False])
    print_recall("control: the same, those that fit the size first", controls[True])
    prior.write_text("terms: {slowdown: -1}")
    print_recall("the time model alone", rank(winners, "--prior", prior))
    is_full = np.array([row["cus"] == "304" for row in winners])
    prior.write_text(fit_prior(choices, ~is_full))
    full = [winners[i] for i in np.flatnonzero(is_full)]
    print_recall("304 CUs, fitted on the other counts only", rank(full, "--prior", prior))
    for name, stream_k in (("gfx90a", False), ("gfx950", True)):
        others = read_winners(data / f"winners_{name}.csv")
        print_recall(f"{name}, never fitted on", rank(others, StreamK=stream_k))
    print_other_parameters(winners)


def print_other_parameters(winners: Sequence[Row]) -> None:
    """Of the winners whose tile is listed, how many share the rest with its likeliest kernel."""
    pairs = [
        (row, one)
        for row, candidates in candidates_of(winners)
        for one in [c for c in candidates if tuple(c["macro_tile"]) == tile_of(row)][:1]
    ]
    tests: dict[str, Callable[[Row, Json], bool]] = {
        "instruction and waves": lambda row, one: (
            [one["mi"][0], *one["mi"][7:]] == [int(row[c]) for c in ("mi_m", "waves_m", "waves_n")]
        ),
        "DepthU": lambda row, one: one["depth_u"] == int(row["DepthU"]),
        "DepthU within a factor of 2": lambda row, one: (
            0.5 <= one["depth_u"] / int(row["DepthU"]) <= 2
        ),
        "GSU": lambda row, one: one["gsu"] == int(row["GSU"]),
    }
    print_header(["the winner's", "share"])
    for title, test in tests.items():
        print_row([title, f"{np.mean([test(*pair) for pair in pairs]):.0%}"])


def verdicts_of(table: Path) -> list[tuple[Row, Json]]:
    kernels = json.loads(run_tensile("check", table, "--format=json"))["kernels"]
    return list(zip(read_table(table), kernels, strict=True))


def print_count(title: str, outcomes: Sequence[bool]) -> None:
    print_row([title, f"{sum(outcomes)} of {len(outcomes)}"])


def validity(data: Path, scratch: Path) -> None:
    print_header(["check", "rows"])
    for name in ("gfx942", "gfx950"):
        table = scratch / f"{name}.csv"
        header, *lines = (data / f"validity_{name}.csv").read_text().splitlines()
        stream_k = 3 if name == "gfx950" else 0  # As these verdicts were taken.
        table.write_text("\n".join([f"StreamK,{header}", *(f"{stream_k},{x}" for x in lines)]))
        pairs = verdicts_of(table)
        print_count(
            f"{name}: same verdict", [(r["accepted"] == "1") == v["accepted"] for r, v in pairs]
        )
        print_count(
            f"{name}: same LDS bytes",
            [int(r["lds_bytes"]) == v["lds_bytes"] for r, v in pairs if r["lds_bytes"]],
        )
        print_count(
            f"{name}: same verdict on registers",
            [(r["codegen"] == "ok") == (v["fault"] is None) for r, v in pairs if r["codegen"]],
        )
    for name in ("gfx90a", "gfx942", "gfx950"):
        pairs = verdicts_of(data / f"winners_{name}.csv")
        print_count(
            f"{name}: winners accepted",
            [v["writable"] for r, v in pairs if is_expressible(r)],
        )


def grid(data: Path, scratch: Path) -> None:
    text = (data / "config_gfx950.yaml").read_text().replace("GRID: False", "GRID: True")
    variants = {
        "AMD's settings": re.sub(r"GRID_DENSITY: \d", "GRID_DENSITY: 1", text),
        "the defaults": "DataType: F8\nDestDataType: B\nTRANSA: T\nGRID: True\nGRID_DENSITY: 1",
    }
    print_header(["densest grid", "sizes", "files", "median of 5", "slowest"])
    for title, settings in variants.items():
        (scratch / "gfx950.yaml").write_text(settings)
        seconds = []
        for _ in range(5):
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                report = Path(folder) / "report.json"
                options = ["--output-dir", folder, "--format=json", "--output", report]
                start = time.perf_counter()
                run_tensile(scratch / "gfx950.yaml", *options)
                seconds.append(time.perf_counter() - start)
                plan = json.loads(report.read_text())
        times = [f"{figure:.2f} s" for figure in (median(seconds), max(seconds))]
        print_row([title, len(plan["sizes"]), len(plan["files"]), *times])


if __name__ == "__main__":
    parts = {part.__name__: part for part in (recall, validity, grid)}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(parts):
        raise SystemExit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        for chosen in sys.argv[2:] or parts:
            parts[chosen](Path(sys.argv[1]), Path(temporary))
            print()
