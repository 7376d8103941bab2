#!/usr/bin/env python3
"""Races the native kernels against every available peer, and prints a Markdown table.

A cell is native's speed over the best peer's for that size, from one paired run.
"""

import argparse
from itertools import product

from runs import against_best_peer, compare, print_ratios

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("op", choices=SHAPES)
    parser.add_argument("--dtype", nargs="+", default=["float32", "float16", "bfloat16"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--shape", nargs="+")
    parser.add_argument("--peer", nargs="+", default=["onednn", "openblas", "mkl", "torch"])
    parser.add_argument("--max-time", default="2")
    options = parser.parse_args()

    shapes = options.shape or SHAPES[options.op]
    columns = {}
    for dtype, threads in product(options.dtype, options.threads):
        report = compare(
            *(options.op, "--dtype", dtype, "--threads", threads, "--max-time", options.max_time),
            *(f"--shape={shape}" for shape in shapes),
            *(f"--impl={name}" for name in ["native", *options.peer]),
        )
        cells = map(against_best_peer, report["cases"])
        columns[f"{dtype}, {threads} thr."] = dict(zip(shapes, cells, strict=True))
    print_ratios(columns)
    environment = report["environment"]
    print("\n" + "; ".join([environment["cpu"], *environment["libraries"].values()]))


if __name__ == "__main__":
    main()
