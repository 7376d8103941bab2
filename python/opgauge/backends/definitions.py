"""The built-in operators as plain torch functions, for autograd and torch.compile to work on.

src/ops/training.cpp has the shapes and attributes of those that only torch defines.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch.nn import functional

from opgauge.backends import torch_ops
from opgauge.tensors import Tensor

Function = Callable[..., Any]
Attributes = dict[str, str]


def layernorm(eps: float, x: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    return functional.layer_norm(x, weight.shape, weight, bias, eps)


def rmsnorm(eps: float, x: Tensor, weight: Tensor) -> Tensor:
    return functional.rms_norm(x, weight.shape, weight, eps)


def swiglu(gate: Tensor, up: Tensor) -> Tensor:
    return functional.silu(gate) * up


def attention(causal: bool, q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    grouped = {"enable_gqa": True} if q.shape[-3] != k.shape[-3] else {}
    return functional.scaled_dot_product_attention(q, k, v, is_causal=causal, **grouped)


def matmul(a: Tensor, b: Tensor, bias: Tensor = None) -> Tensor:
    if bias is None:
        return a @ b
    return (torch.baddbmm if a.ndim == 3 else torch.addmm)(bias, a, b)


FUNCTIONS: dict[str, Callable[[Attributes], Function]] = {
    "add": lambda _: torch.add,
    "matmul": lambda _: matmul,
    "conv2d": torch_ops.conv2d,
    "pool2d": partial(torch_ops.pool, "pool2d"),
    "pool3d": partial(torch_ops.pool, "pool3d"),
    "softmax": lambda _: partial(functional.softmax, dim=-1),
    "layernorm": lambda given: partial(layernorm, float(given["eps"])),
    "rmsnorm": lambda given: partial(rmsnorm, float(given["eps"])),
    "gelu": lambda given: partial(functional.gelu, approximate=given["approximate"]),
    "swiglu": lambda _: swiglu,
    "attention": lambda given: partial(attention, given["causal"] == "1"),
    "cross_entropy": lambda given: partial(
        functional.cross_entropy,
        reduction=given["reduction"],
        label_smoothing=float(given["label_smoothing"]),
    ),
}


def function_for(op: str, attributes: Attributes) -> Function:
    return FUNCTIONS[op](attributes)
