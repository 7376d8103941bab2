#!/usr/bin/env python3
"""Scores the search strategies on recorded spaces, and times building a space.

A score is the least time in a space over the least that was found, as a mean over seeds.
"""

import argparse
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, median, stdev

from runs import PROGRAM, print_header, print_row, tune
from usage import measure

BUDGETS = (50, 100, 200)

KERNEL_TUNER_SPACE = """
import json, sys, time
from kernel_tuner.searchspace import Searchspace
space = json.load(open(sys.argv[1]))["ConfigurationSpace"]
values = {one["Name"]: eval(one["Values"]) for one in space["TuningParameters"]}
start = time.perf_counter()
built = Searchspace(values, [one["Expression"] for one in space["Conditions"]], 1024)
print(built.size, time.perf_counter() - start)
"""


def replay(file: Path, strategy: str, seed: int) -> tuple[list[float], float]:
    """The score at each budget, and the strategy's seconds for a trial."""
    options = (f"--strategy={strategy}", f"--seed={seed}", f"--budget={max(BUDGETS)}")
    run = tune(f"--replay={file}", *options)["runs"][0]
    scores = [run["optimum_ms"] / (one["time_ms"] or float("inf")) for one in run["trials"]]
    return [max(scores[:budget]) for budget in BUDGETS], run["search_time_s"] / len(scores)


def print_scores(options: argparse.Namespace) -> None:
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print_header(["space", "strategy", *map(str, BUDGETS), "ms a trial"])
    for strategy in options.strategy:
        every = []
        for file in options.files:
            with ThreadPoolExecutor(options.jobs) as pool:
                runs = [pool.submit(replay, file, strategy, seed) for seed in seeds]
            by_seed = [run.result()[0] for run in runs]
            every.append(by_seed)
            scores = (f"{mean(column):.3f}" for column in zip(*by_seed, strict=True))
            cost = 1e3 * mean(run.result()[1] for run in runs)
            print_row([file.name.partition(".")[0], strategy, *scores, f"{cost:.2f}"])
        cells = []
        for i in range(len(BUDGETS)):
            means = [mean(space[seed][i] for space in every) for seed in range(len(seeds))]
            cells.append(f"**{mean(means):.3f}** ± {stdev(means) / len(means) ** 0.5:.3f}")
        print_row(["**mean**", strategy, *cells, ""])


def print_space_time(options: argparse.Namespace) -> None:
    for file in options.files:
        size = tune(f"--space={file}")["runs"][0]["space"]["configurations"]
        ours = median(measure([PROGRAM, "tune", f"--space={file}"]).wall_seconds for _ in range(21))
        print(f"{file.name}: {size} configurations in {1e3 * ours:.1f} ms, from start to exit")
        if not options.kernel_tuner:
            continue
        command = [options.kernel_tuner, "-c", KERNEL_TUNER_SPACE, file]
        answers = [subprocess.check_output(command, text=True).split()[-2:] for _ in range(3)]
        theirs = median(float(seconds) for _, seconds in answers)
        print(
            f"  Kernel Tuner: {answers[0][0]} in {1e3 * theirs:.0f} ms, {theirs / ours:.0f} times"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["scores", "space"])
    parser.add_argument("files", nargs="+", type=Path, help="recorded times, or T1 spaces")
    parser.add_argument("--strategy", nargs="+", default=["model"])
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--kernel-tuner", help="a Python that has it, to build the spaces too")
    options = parser.parse_args()
    (print_scores if options.what == "scores" else print_space_time)(options)


if __name__ == "__main__":
    main()
