"""Looks at tensors of any size a piece at a time, in float64 or int64."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgauge.tensors import DTYPES, NUMPY, Tensor, framework_of

PIECE = 1 << 16
Numbers = NDArray[Any]


def pieces(*tensors: Tensor) -> Iterator[tuple[slice, list[Numbers]]]:
    """Their values in row-major order, a piece at a time, so that no copy is ever whole."""
    flat = [(framework_of(one) or NUMPY, one.reshape(-1)) for one in tensors]
    for start in range(0, flat[0][1].shape[0], PIECE):
        part = slice(start, start + PIECE)
        yield part, [framework.numbers(one[part]) for framework, one in flat]


def distance(first: Numbers, second: Numbers) -> Numbers:
    if (
        first.dtype.kind == second.dtype.kind == "i"
    ):  # Large ones differ even if float64 cannot tell.
        return np.asarray(np.maximum(np.abs(first.astype(np.float64) - second), first != second))
    return np.asarray(np.abs(first - second))


def bad_values(tensors: list[Tensor], headroom: float = 1) -> int:
    """How many are not finite, or within `headroom` of overflowing."""
    count = 0
    for tensor in tensors:
        limit = DTYPES[(framework_of(tensor) or NUMPY).dtype_of(tensor)].largest / headroom
        count += sum(
            int((~(np.abs(one) <= min(limit, 1e308))).sum()) for _, [one] in pieces(tensor)
        )
    return count


def shapes_of(tensors: list[Tensor]) -> list[tuple[int, ...]]:
    return [tuple(one.shape) for one in tensors]


def difference(first: Tensor, second: Tensor) -> float:
    """The mean, relative to the values' size. NaNs are alike."""
    errors = sizes = 0.0
    for _, (one, other) in pieces(first, second):
        unlike = (one != other) & ~(np.isnan(one) & np.isnan(other))
        errors += float(
            np.nan_to_num(np.abs(one[unlike] - other[unlike]), nan=1e30, posinf=1e30).sum()
        )
        sizes += float(np.abs(one[np.isfinite(one)]).sum())
    return errors / max(sizes, 1e-300)


def is_flat(tensor: Tensor) -> bool:
    return all(one.size > 1 and one.min() == one.max() for _, [one] in pieces(tensor))
