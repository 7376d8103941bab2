"""A Triton kernel. With --device cpu it runs in Triton's interpreter."""

import torch
import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def add_kernel(a: tl.tensor, b: tl.tensor, c: tl.tensor, count: int, block: tl.constexpr) -> None:
    at = tl.program_id(0) * block + tl.arange(0, block)
    inside = at < count
    tl.store(c + at, tl.load(a + at, inside) + tl.load(b + at, inside), inside)


def add(a: torch.Tensor, b: torch.Tensor, block: int = 16384) -> torch.Tensor:
    if a.shape != b.shape:
        raise NotImplementedError("does not broadcast")
    c = torch.empty_like(a)
    add_kernel[(triton.cdiv(c.numel(), block),)](a, b, c, c.numel(), block)
    return c
