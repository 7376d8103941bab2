#!/usr/bin/env python3
"""Races the native kernels against every available peer, and prints a Markdown table.

A cell is native's speed over the best peer's for that size, from one paired run.
"""

import argparse
from statistics import geometric_mean

from runs import Json, compare, print_header, print_row

SHAPES = {
    "matmul": [
        "32x32x32",
        "256x256x256",
        "1024x1024x1024",
        "16x16x8192",
        "464x288x208",
        "864x64x64",
        "448x480x48",
        "864x448x928",
        "736x704x544",
        "928x752x336",
        # Transformer inference: decoding one token and a few, a prompt, and attention's products.
        "1x3072x768",
        "1x4096x4096,trans=NT",
        "8x2304x768,bias=1",
        "8x3072x768,trans=NT",
        "128x3072x768,trans=NT,bias=1",
        "128x128x64,batch=12,trans=NT",
        "128x64x128,batch=12",
    ],
    "add": [
        "32x32",
        "256x256",
        "1024x1024",
        "4096x4096",
        "8x128x768+768",
        "8x64x56x56+64x1x1",
    ],
}


def against_best_peer(case: Json) -> tuple[float, str]:
    """Native is the baseline, so each peer's speed-up is paired with it directly."""
    peers = [one for one in case["results"] if one["impl"] != "native" and one["status"] == "ok"]
    best = max(peers, key=lambda one: one["speedup"])
    return 1 / best["speedup"], best["impl"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("op", choices=SHAPES)
    parser.add_argument("--dtype", nargs="+", default=["float32", "float16", "bfloat16"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--shape", nargs="+")
    parser.add_argument("--peer", nargs="+", default=["onednn", "openblas", "mkl"])
    parser.add_argument("--max-time", default="2")
    options = parser.parse_args()

    columns = [(dtype, threads) for dtype in options.dtype for threads in options.threads]
    ratios: dict[tuple[str, int], list[float]] = {column: [] for column in columns}
    libraries: dict[str, str] = {}
    print_header(["shape"] + [f"{dtype}, {threads} thr." for dtype, threads in columns])
    for shape in options.shape or SHAPES[options.op]:
        cells = []
        for dtype, threads in columns:
            report = compare(
                *(options.op, "--shape", shape, "--dtype", dtype, "--threads", threads),
                *(f"--impl={name}" for name in ["native", *options.peer]),
                *("--max-time", options.max_time),
            )
            ratio, peer = against_best_peer(report["cases"][0])
            ratios[dtype, threads].append(ratio)
            cells.append(f"{ratio:.2f} {peer}")
            libraries = {"cpu": report["environment"]["cpu"], **report["environment"]["libraries"]}
        print_row([shape, *cells])
    print_row(["**geometric mean**"] + [f"**{geometric_mean(ratios[c]):.2f}**" for c in columns])
    print_row(["**lowest**"] + [f"**{min(ratios[c]):.2f}**" for c in columns])
    print("\n" + "; ".join(libraries.values()))


if __name__ == "__main__":
    main()
