#!/usr/bin/env python3
"""How often a gate of 50 cases cries wolf, and how often it misses, beside a busy neighbour."""

import argparse
import os
import shutil
import subprocess
import tempfile
import time
from statistics import median

from runs import compare, print_header, print_row
from verdicts import KERNEL, neighbour

WIDTHS = range(32, 32 + 50 * 4, 4)
SLOWED_WIDTH = 130


def commit_kernel() -> None:
    shutil.copy(KERNEL, "kernel.c")
    author = ["-c", "user.name=opgauge", "-c", "user.email=opgauge@localhost"]
    for words in (["init", "-q"], ["add", "kernel.c"], [*author, "commit", "-qm", "Add a kernel"]):
        subprocess.run(["git", *words], check=True)


def outcomes_of_gate(seed: int, has_regression: bool) -> list[str]:
    """The slowed case, if there is one, comes last."""
    widths = [*WIDTHS, *[SLOWED_WIDTH] * has_regression]
    report = compare(
        *("matmul", *(f"--shape=100x{width}x64" for width in widths), "--seed", seed),
        *("--impl=old=git:HEAD:kernel.c", "--impl=new=kernel.c", "--threads=1"),
        *(f"--param=new:extra=5,only_n={SLOWED_WIDTH}", "--fail-if-slower=2%"),
        may_fail=True,
    )
    assert len(report["cases"]) == len(widths)
    return [case["results"][1]["gate"]["outcome"] for case in report["cases"]]


def run_trial(runs: range, has_regression: bool) -> None:
    false_alarms = caught = unclear = 0
    seconds = []
    for seed in runs:
        start = time.monotonic()
        outcomes = outcomes_of_gate(seed, has_regression)
        seconds.append(time.monotonic() - start)
        unchanged = outcomes[: len(WIDTHS)]
        false_alarms += "slower" in unchanged
        unclear += "unclear" in unchanged
        caught += outcomes[len(WIDTHS) :] == ["slower"]
        if len(seconds) % 10 == 0 or seed == runs[-1]:
            found = caught if has_regression else ""
            print_row([len(seconds), false_alarms, unclear, found, f"{median(seconds):.0f} s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument(
        "--unchanged", action="store_true", help="leave out the case that is slower"
    )
    parser.add_argument(
        "--no-neighbour", action="store_true", help="for a machine that is busy already"
    )
    options = parser.parse_args()
    print_header(["runs", "false alarms", "left a case unclear", "caught", "median time"])
    with tempfile.TemporaryDirectory() as folder, neighbour(busy=not options.no_neighbour):
        os.chdir(folder)
        commit_kernel()
        run_trial(
            range(options.first_seed, options.first_seed + options.runs), not options.unchanged
        )


if __name__ == "__main__":
    main()
