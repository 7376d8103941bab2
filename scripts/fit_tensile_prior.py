"""Fits the prior of `opgauge tensile` to a table of winners.

    build/venv/bin/python scripts/fit_tensile_prior.py winners.csv > src/tensile/prior.yaml

The model is a conditional logit: a tile wins with odds exp(score), and its score is a weighted sum
of terms plus a weight of its own. The terms come from the program, so they are defined only there.
"""

import argparse
import io
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tensile_winners import Row, Tile, by_settings, propose, read_winners, size_of, tile_of

MOST_TILES = 512
TERM_PENALTY = 0.05
TILE_PENALTY = 1.0


@dataclass
class Choices:
    """Every tile that was open to each problem, and the one that won."""

    term_names: list[str]
    tiles: list[Tile]
    terms: Any  # problem, tile, term
    is_open: Any  # problem, tile
    winners: Any  # problem: its tile's position, or -1


def gather_choices(winners: Sequence[Row]) -> Choices:
    tables: dict[int, Any] = {}
    for group in by_settings(winners):
        report = propose(group, "--explain", "--format=csv", MAX_NUM_MI_PER_SIZE=MOST_TILES)
        titles = report[: report.index("\n")].split(",")
        term_names = titles[titles.index("score") + 1 :]
        columns = [titles.index(name) for name in ("m", "n", "batch", "k", "mt0", "mt1")]
        columns += [titles.index(name) for name in term_names]
        table = np.loadtxt(io.StringIO(report), delimiter=",", skiprows=1, usecols=columns, ndmin=2)
        starts = np.flatnonzero(np.any(table[1:, :4] != table[:-1, :4], axis=1)) + 1
        by_size = {tuple(map(int, part[0, :4])): part[:, 4:] for part in np.split(table, starts)}
        tables.update({id(row): by_size[size_of(row)] for row in group})

    sides = np.unique(np.concatenate([table[:, :2] for table in tables.values()]), axis=0)
    tiles = [(int(m), int(n)) for m, n in sides]
    places = {tile: place for place, tile in enumerate(tiles)}
    terms = np.zeros((len(winners), len(tiles), len(term_names)), np.float32)
    is_open = np.zeros(terms.shape[:2], bool)
    won = np.full(len(winners), -1)
    for problem, row in enumerate(winners):
        table = tables[id(row)]
        open_places = [places[tile] for tile in map(tuple, table[:, :2].astype(int).tolist())]
        terms[problem, open_places] = table[:, 2:]
        is_open[problem, open_places] = True
        if places.get(tile_of(row)) in open_places:
            won[problem] = places[tile_of(row)]
    return Choices(term_names, tiles, terms, is_open, won)


def fit_prior(choices: Choices, is_used: Any = True) -> str:
    """The prior as YAML, from the problems that `is_used` marks."""
    used = (choices.winners >= 0) & is_used
    terms, is_open, winners = (
        torch.from_numpy(one[used]) for one in (choices.terms, choices.is_open, choices.winners)
    )
    # A tile that never won borrows from those with the same height or width.
    heights, widths = (
        torch.from_numpy(np.unique(side, return_inverse=True)[1])
        for side in np.array(choices.tiles).T
    )
    counts = (terms.shape[2], len(choices.tiles), heights.max() + 1, widths.max() + 1)
    weights = [torch.zeros(int(count), requires_grad=True) for count in counts]
    of_terms, of_tiles, of_heights, of_widths = weights
    optimiser = torch.optim.LBFGS(weights, max_iter=300, line_search_fn="strong_wolfe")

    def tile_weights() -> Any:
        return of_tiles + of_heights[heights] + of_widths[widths]

    def loss() -> Any:
        optimiser.zero_grad()
        scores = (terms @ of_terms + tile_weights()).masked_fill(~is_open, -1e9)
        total = torch.nn.functional.cross_entropy(scores, winners, reduction="sum")
        total = total + TERM_PENALTY / 2 * of_terms.square().sum()
        total = total + TILE_PENALTY / 2 * sum(one.square().sum() for one in weights[1:])
        total.backward()
        return total

    optimiser.step(loss)
    return prior_text(choices, of_terms.tolist(), tile_weights().tolist(), len(winners))


def prior_text(choices: Choices, of_terms: list[float], of_tiles: list[float], count: int) -> str:
    lines = [f"# Fitted to {count} winners by scripts/fit_tensile_prior.py.", "terms:"]
    lines += [f"  {name}: {w:.3f}" for name, w in zip(choices.term_names, of_terms, strict=True)]
    lines += [f"other_tiles: {min(of_tiles):.2f}", "tiles:  # By MT0, then MT1."]
    for height in sorted({m for m, _ in choices.tiles}):
        cells = [
            f"{n}:~{weight:.2f}"
            for (m, n), weight in zip(choices.tiles, of_tiles, strict=True)
            if m == height
        ]
        row = f"  {height}:~{{{', '.join(cells)}}}"
        wrapped = textwrap.fill(row, 100, subsequent_indent="    ", break_on_hyphens=False)
        lines.append(wrapped.replace("~", " "))
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fits the prior of opgauge tensile.")
    parser.add_argument("tables", type=Path, nargs="+", help="CSV files of winners")
    rows = [row for table in parser.parse_args().tables for row in read_winners(table)]
    print(fit_prior(gather_choices(rows)), end="")
