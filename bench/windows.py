#!/usr/bin/env python3
"""Races native convolution and pooling against oneDNN and torch, and prints a Markdown table.

A cell is native's speed over the best peer's from one paired run, and names that peer unless it is
oneDNN. For `large` it is native's bytes per second over the bandwidth of the same run's roofline.
"""

import argparse
from itertools import product

from runs import Json, against_best_peer, compare, print_ratios

DEPTHWISE = [  # MobileNetV2, EfficientNet and ConvNeXt
    f"c={c},h={side},w={side},k={c},groups={c},window={window},stride={stride},pad={window // 2}"
    for c, side, window, stride in [
        (32, 112, 3, 1),
        (96, 112, 3, 2),
        (384, 14, 3, 1),
        (240, 28, 5, 1),
        (192, 28, 7, 1),
    ]
]

MAX_POOLING = [
    "c=64,h=112,w=112,window=3,stride=2,pad=1",  # ResNet
    "c=64,h=224,w=224,window=2",  # VGG
    "c=512,h=14,w=14,window=2",
    "c=96,h=55,w=55,window=3,stride=2",  # AlexNet
    "c=480,h=14,w=14,window=3,stride=1,pad=1",  # GoogLeNet
    "c=256,h=20,w=20,window=5,stride=1,pad=2",  # YOLO
    "c=128,d=8,h=28,w=28,window=2",  # C3D
    "c=64,d=8,h=56,w=56,window=3,stride=2,pad=1",  # 3-D ResNet
]

AVERAGE_POOLING = [
    "c=288,h=35,w=35,window=3,stride=1,pad=1,reduce=avg",  # Inception
    "c=128,h=56,w=56,window=2,reduce=avg",  # DenseNet
    "c=2048,h=7,w=7,window=7,reduce=avg",  # ResNet
    "c=32,d=30,h=30,w=30,window=2,reduce=avg",
]

LARGE = [
    "n=32,c=64,h=112,w=112,window=3,stride=2,pad=1",
    "n=8,c=64,h=224,w=224,window=2",
    "n=32,c=256,h=56,w=56,window=2,reduce=avg",
    "n=256,c=2048,h=7,w=7,window=7,reduce=avg",
    "n=4,c=128,d=16,h=56,w=56,window=2",
]

SHAPES = {
    "conv": DEPTHWISE,
    "pool": MAX_POOLING + AVERAGE_POOLING,
    "index": [f"{shape},index=1" for shape in MAX_POOLING],
    "large": LARGE,
}


def cell_of(case: Json, table: str) -> tuple[float, str]:
    if table == "large":
        return case["results"][0]["bandwidth_gbs"] / case["roofline"]["bandwidth_gbs"], ""
    figure, peer = against_best_peer(case)
    return figure, "" if peer == "onednn" else peer


def column(
    options: argparse.Namespace, batch: int, layout: str, threads: int
) -> dict[str, tuple[float, str]]:
    """By shape."""
    table = options.table
    common = ["--impl=native", "--threads", threads, "--dtype", options.dtype]
    common += ["--max-time", options.max_time]
    common += [f"--impl={peer}" for peer in options.peer if table != "large"]
    cells = {}
    if table == "conv":
        suite = f"--suite=resnet50,batch={batch},layout={layout}"
        for case in compare("conv2d", suite, *common)["cases"]:
            cells[case["shape"].split(",", 1)[1].split(",bias")[0]] = cell_of(case, table)
    for op in ("conv2d",) if table == "conv" else ("pool2d", "pool3d"):
        shapes = [one for one in SHAPES[table] if (",d=" in one) == (op == "pool3d")]
        more = f",layout={layout}" + ("" if table == "large" else f",n={batch}")
        cases = compare(op, *(f"--shape={one}{more}" for one in shapes), *common)["cases"]
        cells |= {shape: cell_of(case, table) for shape, case in zip(shapes, cases, strict=True)}
    return cells


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=SHAPES)
    parser.add_argument("--batch", nargs="+", type=int, help="default: 1, and for conv 8 too")
    parser.add_argument("--layout", nargs="+", default=["nchw", "nhwc"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--peer", nargs="+", default=["onednn", "torch"])
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--max-time", default="1")
    options = parser.parse_args()

    batches = options.batch or ([1, 8] if options.table == "conv" else [1])
    columns = {
        f"{layout}, {threads} thr." + (f", n={batch}" if len(batches) > 1 else ""): column(
            options, batch, layout, threads
        )
        for threads, batch, layout in product(options.threads, batches, options.layout)
    }
    print_ratios(columns)


if __name__ == "__main__":
    main()
