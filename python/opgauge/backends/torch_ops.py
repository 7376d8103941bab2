"""The built-in operators as a user of torch would write them."""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional

from opgauge.backends.routes import Problem, Route, choose, converting, directly
from opgauge.backends.windows import Windows
from opgauge.errors import UnsupportedError
from opgauge.tensors import Tensor

Function = Callable[..., Any]


def prepare(problem: Problem) -> Route:
    compute = function_for(problem)
    direct = directly(problem, compute)
    if problem.is_plain:
        return choose(problem, [direct])
    routes = [converting(problem, compute)]
    if problem.dtype == "int8" and problem.inputs[0].ndim == 2 and len(problem.inputs) == 2:
        routes.append(Route("direct", functools.partial(torch._int_mm, out=problem.outputs[0])))
    elif problem.dtype == problem.out_dtype:
        routes.append(direct)
    if is_hopeless(problem) and not problem.parameters:
        del routes[1:]
    return choose(problem, routes)


def is_hopeless(problem: Problem) -> bool:
    """Without the CPU's help, one narrow product of this size takes torch seconds."""
    if problem.inputs[0].device.type != "cpu" or problem.op not in ("matmul", "conv2d"):
        return False
    name = {"float16": "fp16", "bfloat16": "bf16"}.get(problem.dtype, "")
    is_supported = getattr(torch.ops.mkldnn, f"_is_mkldnn_{name}_supported", None)
    has_help = is_supported() if is_supported else "512" in torch.backends.cpu.get_cpu_capability()
    depth = problem.inputs[0].shape[-1] if problem.op == "matmul" else problem.inputs[1][0].numel()
    return not has_help and bool(problem.outputs[0].numel() * depth > 1e8)


def function_for(problem: Problem) -> Function:
    if problem.op == "add":
        return torch.add  # type: ignore[no-any-return]
    if problem.op == "matmul":
        return matmul(problem)
    if problem.op == "conv2d":
        return conv2d(problem.attributes)
    return pool(problem.op, problem.attributes)


def matmul(problem: Problem) -> Function:
    is_batched = problem.inputs[0].ndim == 3
    if len(problem.inputs) == 2:
        return torch.bmm if is_batched else torch.mm  # type: ignore[no-any-return]
    fused = torch.baddbmm if is_batched else torch.addmm
    return lambda a, b, bias, out=None: fused(bias, a, b, out=out)


def conv2d(attributes: dict[str, str]) -> Function:
    windows = Windows.of(attributes)
    convolve = functools.partial(
        functional.conv2d,
        stride=windows.stride,
        dilation=windows.dilation,
        groups=int(attributes["groups"]),
    )
    if windows.pad_left == windows.pad_right:
        return functools.partial(convolve, padding=windows.pad_left)
    (top, left), (bottom, right) = windows.pad_left, windows.pad_right
    return lambda x, *rest: convolve(functional.pad(x, (left, right, top, bottom)), *rest)


def pool(op: str, attributes: dict[str, str]) -> Function:
    windows = Windows.of(attributes)
    reduce, index = attributes["reduce"], attributes["index"]
    if windows.pad_left != windows.pad_right:
        raise UnsupportedError("pads both sides alike")
    if index == "tensor":
        raise UnsupportedError("counts its index within a plane")
    common = {
        "kernel_size": windows.window,
        "stride": windows.stride,
        "padding": windows.pad_left,
        "ceil_mode": windows.ceil_mode,
    }
    if reduce in ("avg", "sum"):
        if math.prod(windows.dilation) > 1:
            raise UnsupportedError("has no dilated average")
        return functools.partial(
            getattr(functional, f"avg_{op}"),
            count_include_pad=windows.count_include_pad,
            divisor_override=1 if reduce == "sum" else None,
            **common,
        )
    name = f"max_{op}"
    select = functools.partial(
        getattr(functional, f"{name}_with_indices") if index == "plane" else getattr(torch, name),
        dilation=windows.dilation,
        **common,
    )
    if reduce == "max":
        return select

    def smallest(x: Tensor) -> Any:
        result = select(-x)
        return (result[0].neg_(), result[1]) if index == "plane" else result.neg_()

    return smallest
