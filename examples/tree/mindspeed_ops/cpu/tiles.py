"""Plain torch, which stands in for a TileLang kernel so that the tree runs on a CPU."""

import torch


def tiled_product(a: torch.Tensor, b: torch.Tensor, tile: int) -> torch.Tensor:
    wide = b.float()
    return torch.cat([rows.float() @ wide for rows in a.split(tile, -2)], -2).to(a.dtype)
