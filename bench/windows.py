#!/usr/bin/env python3
"""Races native convolution and pooling against oneDNN, and prints a Markdown table.

A cell is native's speed over oneDNN's from one paired run. For `large` it is native's bytes per
second over the bandwidth that the same run measured for its roofline.
"""

import argparse
from itertools import product
from statistics import geometric_mean

from runs import Json, compare, print_header, print_row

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


def figure_of(case: Json, table: str) -> float:
    native = case["results"][0]
    if table == "large":
        return float(native["bandwidth_gbs"] / case["roofline"]["bandwidth_gbs"])
    return float(1 / case["results"][1]["speedup"])


def column(options: argparse.Namespace, batch: int, layout: str, threads: int) -> dict[str, float]:
    """By shape."""
    common = ["--impl=native", "--threads", threads, "--dtype", options.dtype]
    common += ["--max-time", options.max_time]
    if options.table != "large":
        common.append("--impl=onednn")
    figures = {}
    if options.table == "conv":
        suite = f"--suite=resnet50,batch={batch},layout={layout}"
        for case in compare("conv2d", suite, *common)["cases"]:
            figures[case["shape"].split(",", 1)[1].split(",bias")[0]] = figure_of(case, "conv")
    for shape in SHAPES[options.table]:
        op = "conv2d" if options.table == "conv" else "pool3d" if ",d=" in shape else "pool2d"
        sized = shape if options.table == "large" else f"n={batch},{shape}"
        case = compare(op, f"--shape={sized},layout={layout}", *common)["cases"][0]
        figures[shape] = figure_of(case, options.table)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=SHAPES)
    parser.add_argument("--batch", nargs="+", type=int, help="default: 1, and for conv 8 too")
    parser.add_argument("--layout", nargs="+", default=["nchw", "nhwc"])
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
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
    print_header(["shape", *columns])
    for shape in next(iter(columns.values())):
        print_row([shape] + [f"{figures[shape]:.2f}" for figures in columns.values()])
    every = [figures.values() for figures in columns.values()]
    print_row(["**geometric mean**"] + [f"**{geometric_mean(one):.2f}**" for one in every])
    print_row(["**lowest**"] + [f"**{min(one):.2f}**" for one in every])


if __name__ == "__main__":
    main()
