"""A fused RMSNorm with its backward pass, in Triton. Without a GPU, it runs in the interpreter.

opgauge compare rmsnorm --shape 8x256 --pass both --impl examples/rmsnorm_triton.py:rmsnorm
"""

from typing import Any

import torch
import triton
import triton.language as tl


@triton.jit  # type: ignore[untyped-decorator]
def forward_kernel(
    x_at: tl.tensor, weight_at: tl.tensor, out_at: tl.tensor, scale_at: tl.tensor,
    width: int, eps: float, block: tl.constexpr,
) -> None:  # fmt: skip
    row, columns = tl.program_id(0), tl.arange(0, block)
    inside, places = columns < width, row.to(tl.int64) * width + columns
    x = tl.load(x_at + places, inside, 0).to(tl.float32)
    scale = tl.rsqrt(tl.sum(x * x) / width + eps)
    tl.store(scale_at + row, scale)
    tl.store(out_at + places, x * scale * tl.load(weight_at + columns, inside, 0), inside)


@triton.jit  # type: ignore[untyped-decorator]
def backward_kernel(
    grad_at: tl.tensor, x_at: tl.tensor, weight_at: tl.tensor, scale_at: tl.tensor,
    shares_at: tl.tensor, width: int, block: tl.constexpr,
) -> None:  # fmt: skip
    row, columns = tl.program_id(0), tl.arange(0, block)
    inside, places = columns < width, row.to(tl.int64) * width + columns
    grad = tl.load(grad_at + places, inside, 0).to(tl.float32)
    scale = tl.load(scale_at + row)
    unit = tl.load(x_at + places, inside, 0).to(tl.float32) * scale
    pulled = grad * tl.load(weight_at + columns, inside, 0)
    through_scale = unit * tl.sum(pulled * unit) / width
    tl.store(shares_at + places, grad * unit, inside)
    # The gradient of x takes the place of the one that came in, which saves a tensor.
    tl.store(grad_at + places, (pulled - through_scale) * scale, inside)


class RMSNorm(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, x: torch.Tensor, weight: torch.Tensor, eps: float) -> torch.Tensor:
        x, width = x.contiguous(), x.shape[-1]
        out = torch.empty_like(x)
        scale = torch.empty(x.numel() // width, dtype=torch.float32, device=x.device)
        block = triton.next_power_of_2(width)
        forward_kernel[(len(scale),)](x, weight, out, scale, width, eps, block)
        context.save_for_backward(x, weight, scale)
        return out

    @staticmethod
    def backward(context: Any, grad: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, None]:
        x, weight, scale = context.saved_tensors
        grad, width = grad.contiguous(), x.shape[-1]
        shares = torch.empty(len(scale), width, dtype=torch.float32, device=x.device)
        block = triton.next_power_of_2(width)
        backward_kernel[(len(scale),)](grad, x, weight, scale, shares, width, block)
        return grad, shares.sum(0).to(weight.dtype), None


def rmsnorm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> Any:
    return RMSNorm.apply(x, weight, eps)
