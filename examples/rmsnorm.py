"""An operator of your own: a reference, a rewrite that is right, and one that is not.

opgauge compare rmsnorm --reference examples/rmsnorm.py --input 8x4096:bfloat16 \\
    --input 4096:bfloat16 --impl examples/rmsnorm.py:by_norm
"""

import torch


def reference(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    wide = x.float()
    return (wide * torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + eps) * weight).to(x.dtype)


def by_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    norm = torch.linalg.vector_norm(x, dim=-1, keepdim=True, dtype=torch.float32)
    return x * torch.rsqrt(norm.square_() / x.shape[-1] + eps).to(x.dtype) * weight


def without_epsilon(x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
    """Any fixed tolerance passes this on the usual inputs."""
    return by_norm(x, weight, eps=0)
