"""The built-in operators as a user of NumPy would write them."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from opgauge.backends.routes import Problem, Route, choose, converting, directly
from opgauge.backends.windows import Windows
from opgauge.tensors import NUMPY, Tensor

Function = Callable[..., Any]
Part = tuple[Any, ...]


def prepare(problem: Problem) -> Route:
    compute = {"add": add, "matmul": matmul, "conv2d": conv2d}.get(problem.op, pool)(problem)
    direct = directly(problem, compute)
    if problem.is_plain:
        return choose(problem, [direct])
    return choose(problem, [converting(problem, compute)] + [direct] * (problem.op == "add"))


def add(_: Problem) -> Function:
    return np.add


def matmul(problem: Problem) -> Function:
    def with_bias(a: Tensor, b: Tensor, bias: Tensor, out: Tensor = None) -> Tensor:
        product = np.matmul(a, b, out=out)
        return np.add(product, bias, out=product)

    return np.matmul if len(problem.inputs) == 2 else with_bias


def conv2d(problem: Problem) -> Function:
    """The patches become a matrix."""
    windows = Windows.of(problem.attributes)
    groups = int(problem.attributes["groups"])
    n, k, height, width = problem.outputs[0].shape
    padding = [(0, 0), (0, 0), *zip(windows.pad_left, windows.pad_right, strict=True)]
    spans = tuple(
        (size - 1) * step + 1 for size, step in zip(windows.window, windows.dilation, strict=True)
    )
    steps: Part = (..., *(slice(None, None, step) for step in windows.stride + windows.dilation))

    def convolve(x: Tensor, weight: Tensor, bias: Tensor = None) -> Tensor:
        padded = np.pad(x, padding) if any(windows.pad_left + windows.pad_right) else x
        patches = sliding_window_view(padded, (1, 1, *spans))[:, :, :, :, 0, 0][steps]
        columns = patches.transpose(0, 1, 4, 5, 2, 3).reshape(n, groups, -1, height * width)
        y = np.matmul(weight.reshape(groups, k // groups, -1), columns).reshape(n, k, height, width)
        return y if bias is None else np.add(y, bias[:, None, None], out=y)

    return convolve


def taps_of(
    windows: Windows, sizes: tuple[int, ...], outs: tuple[int, ...]
) -> Iterator[tuple[Part, Part]]:
    """For each tap, the outputs for which it lies in the input, and the inputs that it reads."""
    axes = []
    for axis, (size, out) in enumerate(zip(sizes, outs, strict=True)):
        stride = windows.stride[axis]
        pairs = []
        for tap in range(windows.window[axis]):
            shift = tap * windows.dilation[axis] - windows.pad_left[axis]
            first, end = max(0, -(shift // stride)), min(out, (size - 1 - shift) // stride + 1)
            if first < end:
                read = slice(first * stride + shift, (end - 1) * stride + shift + 1, stride)
                pairs.append((slice(first, end), read))
        axes.append(pairs)
    for tap_pairs in itertools.product(*axes):
        yield (..., *(pair[0] for pair in tap_pairs)), (..., *(pair[1] for pair in tap_pairs))


def divisors_of(windows: Windows, sizes: tuple[int, ...], outs: tuple[int, ...]) -> Tensor:
    counts = []
    for axis, (size, out) in enumerate(zip(sizes, outs, strict=True)):
        starts = np.arange(out)[:, None] * windows.stride[axis] - windows.pad_left[axis]
        places = starts + np.arange(windows.window[axis]) * windows.dilation[axis]
        inside = (
            places < size + windows.pad_right[axis]
            if windows.count_include_pad
            else (places >= 0) & (places < size)
        )
        counts.append(inside.sum(axis=1))
    return functools.reduce(np.multiply.outer, counts)


def pool(problem: Problem) -> Function:
    """One pass over the output for each tap."""
    windows = Windows.of(problem.attributes)
    reduce, index = problem.attributes["reduce"], problem.attributes["index"]
    x_like, shape = problem.inputs[0], problem.outputs[0].shape
    taps = list(taps_of(windows, x_like.shape[2:], shape[2:]))
    combine = {"max": np.maximum, "min": np.minimum}.get(reduce, np.add)
    start = {"max": -np.inf, "min": np.inf}.get(reduce, 0.0)
    divisors = divisors_of(windows, x_like.shape[2:], shape[2:]).astype(problem.wide_dtype)

    def reduced(x: Tensor) -> Tensor:
        y = np.full_like(x, start, shape=shape)
        for out, read in taps:
            combine(y[out], x[read], out=y[out])
        return np.divide(y, divisors, out=y) if reduce == "avg" else y

    if index == "none":
        return reduced
    positions: Tensor = np.arange(x_like[0, 0].size).reshape(x_like.shape[2:])
    if index == "tensor":
        steps = NUMPY.strides_of(x_like)
        positions = sum(
            axis * step
            for axis, step in zip(np.indices(x_like.shape, sparse=True), steps, strict=True)
        )

    def with_index(x: Tensor) -> tuple[Tensor, Tensor]:
        y = reduced(x)
        where = np.zeros_like(problem.outputs[1])
        for out, read in reversed(taps):  # So that the first of equal values wins.
            np.copyto(where[out], positions[read], where=x[read] == y[out], casting="unsafe")
        return y, where

    return with_index
