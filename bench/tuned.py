#!/usr/bin/env python3
"""Tunes the native float32 matmul for each size, and then races it against every available peer.

The ratio is from that separate race, so a winner's luck in the search does not count.
"""

import argparse
import os
import tempfile
from statistics import geometric_mean

from runs import against_best_peer, compare, print_header, print_row, tune

from kernels import SHAPES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape", nargs="+", default=SHAPES["matmul"])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--budget", default="30s")
    parser.add_argument("--peer", nargs="+", default=["onednn", "openblas", "mkl", "torch"])
    parser.add_argument("--max-time", default="4")
    options = parser.parse_args()

    print_header(
        ["shape", "trials", "seconds", "over untuned", "over best peer", "roofline", "changes"]
    )
    ratios = []
    with tempfile.TemporaryDirectory() as store:
        os.environ["OPGAUGE_CACHE_DIR"] = store
        for shape in options.shape:
            problem = ("matmul", f"--shape={shape}", f"--threads={options.threads}")
            run = tune(*problem, f"--budget={options.budget}")["runs"][0]
            entrants = (f"--impl={name}" for name in ["native", *options.peer])
            case = compare(*problem, *entrants, "--max-time", options.max_time, tuned=True)[
                "cases"
            ][0]
            ratio, peer = against_best_peer(case)
            ratios.append(ratio)
            default = run["finalists"][0]["params"]
            changes = (
                f"{name} {default[name]}→{value}"
                for name, value in run["best"]["params"].items()
                if value != default[name]
            )
            print_row(
                [
                    *(shape, len(run["trials"]), f"{run['total_time_s']:.1f}"),
                    *(f"{run['best']['speedup']:.2f}", f"{ratio:.2f} {peer}"),
                    *(f"{case['results'][0]['roofline_percent']:.0f}%", ", ".join(changes)),
                ]
            )
    print(f"\nGeometric mean {geometric_mean(ratios):.3f}, lowest {min(ratios):.3f}")


if __name__ == "__main__":
    main()
