"""An entry point that dispatches to a sibling package, as a tree with several chips does."""

import torch

from mindspeed_ops.cpu.tiles import tiled_product


def gemm(a: torch.Tensor, b: torch.Tensor, tile: int = 128) -> torch.Tensor:
    return tiled_product(a, b, tile)
