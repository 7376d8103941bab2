"""Reads a call of torch's as one of a built-in operator."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch.nn import functional

from opgauge.tensors import Tensor


@dataclass
class Match:
    op: str
    inputs: Sequence[Tensor]
    attributes: dict[str, Any] = field(default_factory=dict)  # That the kernel must have.
    shape: Sequence[int] | None = None  # Of the result, if the kernel's differs.


def pair(value: int | Sequence[int]) -> tuple[int, ...]:
    values = (value,) if isinstance(value, int) else tuple(value)
    return values * 2 if len(values) == 1 else values


def matmul(input: Tensor, other: Tensor, bias: Tensor = None) -> Match | None:
    if input.ndim < 2 or other.ndim < 2:
        return None
    shape = (*input.shape[:-1], other.shape[-1])
    if other.ndim == 2 or math.prod(other.shape[:-2]) == 1:
        if other.ndim > input.ndim:
            return None
        factors = [input.reshape(-1, input.shape[-1]), other.reshape(other.shape[-2:])]
    elif input.shape[:-2] == other.shape[:-2]:
        factors = [input.flatten(end_dim=-3), other.flatten(end_dim=-3)]
    else:
        return None
    return Match("matmul", factors if bias is None else [*factors, bias], shape=shape)


def linear(input: Tensor, weight: Tensor, bias: Tensor = None) -> Match | None:
    return matmul(input, weight.t(), bias)


def addmm(input: Tensor, mat1: Tensor, mat2: Tensor) -> Match | None:
    return matmul(mat1, mat2, input)


def conv2d(
    input: Tensor,
    weight: Tensor,
    bias: Tensor = None,
    stride: Any = 1,
    padding: Any = 0,
    dilation: Any = 1,
    groups: int = 1,
) -> Match:
    window = {"stride": pair(stride), "dilation": pair(dilation), "groups": groups}
    pads = {"pad_left": pair(padding), "pad_right": pair(padding)}
    return Match("conv2d", [input, weight] + ([] if bias is None else [bias]), window | pads)


def pooling(input: Tensor, window: Any, stride: Any, padding: Any, **more: Any) -> Match:
    sizes = {"window": pair(window), "stride": pair(stride or window), "index": "none"}
    pads = {"pad_left": pair(padding), "pad_right": pair(padding)}
    return Match("pool2d", [input], sizes | pads | more)


def max_pool2d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    dilation: Any = 1,
    ceil_mode: bool = False,
    return_indices: bool = False,
) -> Match | None:
    more = {"reduce": "max", "dilation": pair(dilation), "ceil_mode": ceil_mode}
    return None if return_indices else pooling(input, kernel_size, stride, padding, **more)


def avg_pool2d(
    input: Tensor,
    kernel_size: Any,
    stride: Any = None,
    padding: Any = 0,
    ceil_mode: bool = False,
    count_include_pad: bool = True,
    divisor_override: int | None = None,
) -> Match | None:
    more = {"reduce": "avg", "ceil_mode": ceil_mode, "count_include_pad": count_include_pad}
    return None if divisor_override else pooling(input, kernel_size, stride, padding, **more)


def add(input: Tensor, other: Tensor) -> Match:
    return Match("add", [input, other])


def layer_norm(
    input: Tensor,
    normalized_shape: Any,
    weight: Tensor = None,
    bias: Tensor = None,
    eps: float = 1e-5,
) -> Match:
    return Match("layernorm", [input, weight, bias], {"eps": eps})


def rms_norm(
    input: Tensor, normalized_shape: Any, weight: Tensor = None, eps: float | None = None
) -> Match:
    return Match("rmsnorm", [input, weight], {"eps": eps})


def gelu(input: Tensor, approximate: str = "none") -> Match:
    return Match("gelu", [input], {"approximate": approximate})


def softmax(input: Tensor, dim: int, dtype: Any = None, _stacklevel: int = 3) -> Match | None:
    return Match("softmax", [input]) if dim in (-1, input.ndim - 1) and dtype is None else None


def attention(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attn_mask: Tensor = None,
    dropout_p: float = 0,
    is_causal: bool = False,
    scale: float | None = None,
    enable_gqa: bool = False,
) -> Match | None:
    is_usual = scale is None or math.isclose(scale, query.shape[-1] ** -0.5)
    if attn_mask is not None or dropout_p or not is_usual:
        return None
    return Match("attention", [query, key, value], {"causal": is_causal})


# A call with an argument that its reader lacks, such as alpha= or out=, is left to torch.
READERS: dict[str, dict[Any, Callable[..., Match | None]]] = {
    "matmul": {functional.linear: linear, torch.addmm: addmm, torch.baddbmm: addmm}
    | {
        getattr(owner, name): matmul
        for owner in (torch, torch.Tensor)
        for name in ("mm", "bmm", "matmul")
    }
    | {torch.Tensor.__matmul__: matmul},
    "conv2d": {torch.conv2d: conv2d},
    "pool2d": {functional.max_pool2d: max_pool2d, functional.avg_pool2d: avg_pool2d},
    "add": {torch.add: add, torch.Tensor.add: add, torch.Tensor.__add__: add},
    "layernorm": {functional.layer_norm: layer_norm},
    "rmsnorm": {functional.rms_norm: rms_norm},
    "gelu": {functional.gelu: gelu},
    "softmax": {owner.softmax: softmax for owner in (functional, torch, torch.Tensor)},
    "attention": {functional.scaled_dot_product_attention: attention},
}
