"""NumPy's arrays and torch's tensors behind one interface, over memory that opgauge owns."""

import functools
import math
import sys
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from opgauge.errors import UnsupportedError

Tensor = Any
Memory = Any


@dataclass(frozen=True)
class DType:
    size: int
    roundoff: float = 0  # 0 for integers.
    smallest: float = 0
    largest: float = math.inf


DTYPES = {
    "float64": DType(8, 2.0**-53, 2.0**-1022),
    "float32": DType(4, 2.0**-24, 2.0**-126, 3.4e38),
    "float16": DType(2, 2.0**-11, 2.0**-24, 65504),
    "bfloat16": DType(2, 2.0**-8, 2.0**-126, 3.3e38),
    "float8_e4m3": DType(1, 2.0**-4, 2.0**-9, 448),
    "float8_e5m2": DType(1, 2.0**-3, 2.0**-16, 57344),
    "int64": DType(8),
    "int32": DType(4),
    "int16": DType(2),
    "int8": DType(1),
    "uint8": DType(1),
    "bool": DType(1),
}


def is_float(dtype: str) -> bool:
    return "float" in dtype


def library_name(dtype: str) -> str:
    return "float8_e4m3fn" if dtype == "float8_e4m3" else dtype


def own_name(dtype: str) -> str:
    return "float8_e4m3" if dtype == "float8_e4m3fn" else dtype


@dataclass(frozen=True)
class Spec:
    """A dense tensor. Its strides are in elements."""

    name: str
    dtype: str
    shape: tuple[int, ...]
    strides: tuple[int, ...]

    @staticmethod
    def row_major(name: str, dtype: str, shape: tuple[int, ...]) -> "Spec":
        return Spec(name, dtype, shape, tuple(math.prod(shape[i + 1 :]) for i in range(len(shape))))

    @staticmethod
    def from_json(json: dict[str, Any]) -> "Spec":
        return Spec(json["name"], json["dtype"], tuple(json["shape"]), tuple(json["strides"]))

    def laid_out_like(self, strides: tuple[int, ...]) -> "Spec":
        """With its axes in that order in memory."""
        dense = [1] * len(self.shape)
        step = 1
        for axis in sorted(
            range(len(strides) - 1, -1, -1), key=lambda one: abs(strides[one]) or math.inf
        ):
            dense[axis] = step
            step *= self.shape[axis]
        return replace(self, strides=tuple(dense))

    @functools.cached_property
    def elements(self) -> int:
        return math.prod(self.shape)

    @functools.cached_property
    def nbytes(self) -> int:
        return self.elements * DTYPES[self.dtype].size


class Framework(Protocol):
    name: str
    version: str

    def view(self, memory: Memory, offset: int, spec: Spec) -> Tensor: ...
    def dtype_of(self, tensor: Tensor) -> str: ...
    def strides_of(self, tensor: Tensor) -> tuple[int, ...]: ...
    def address_of(self, tensor: Tensor) -> int: ...
    def copy(self, destination: Tensor, source: Tensor) -> None: ...
    def clone(self, tensor: Tensor, dtype: str) -> Tensor: ...

    def numbers(self, tensor: Tensor) -> NDArray[Any]:
        """In float64 or int64, on the host."""

    def laziness_of(self, tensor: Tensor) -> str:
        """What keeps it from being plain values in memory, if anything."""


class NumpyFramework:
    name = "numpy"
    version = f"NumPy {np.__version__}"

    def view(self, memory: Memory, offset: int, spec: Spec) -> Tensor:
        dtype = numpy_dtype(spec.dtype)
        strides = [stride * dtype.itemsize for stride in spec.strides]
        return np.ndarray(spec.shape, dtype, memory, offset, strides)

    def dtype_of(self, tensor: Tensor) -> str:
        return own_name(tensor.dtype.name)

    def strides_of(self, tensor: Tensor) -> tuple[int, ...]:
        return tuple(stride // max(1, tensor.itemsize) for stride in tensor.strides)

    def address_of(self, tensor: Tensor) -> int:
        return int(tensor.__array_interface__["data"][0])

    def copy(self, destination: Tensor, source: Tensor) -> None:
        np.copyto(destination, source.reshape(destination.shape), casting="unsafe")

    def clone(self, tensor: Tensor, dtype: str) -> Tensor:
        return tensor.astype(numpy_dtype(dtype), order="K")

    def numbers(self, tensor: Tensor) -> NDArray[Any]:
        return np.asarray(tensor, np.int64 if tensor.dtype.kind in "biu" else np.float64)

    def laziness_of(self, tensor: Tensor) -> str:
        return "" if type(tensor) is np.ndarray else f"a {type(tensor).__name__}"


@functools.cache
def numpy_dtype(dtype: str) -> np.dtype[Any]:
    if dtype != "bfloat16" and not dtype.startswith("float8"):
        return np.dtype(dtype)
    try:
        import ml_dtypes
    except ImportError:
        raise UnsupportedError(f"NumPy has {dtype} only if ml_dtypes is installed") from None
    scalar: type[np.generic] = getattr(ml_dtypes, library_name(dtype))
    return np.dtype(scalar)


class TorchFramework:
    name = "torch"

    def __init__(self) -> None:
        import torch

        self.torch: Any = torch
        self.version = f"torch {torch.__version__}"

    def dtype_named(self, dtype: str) -> Any:
        if not hasattr(self.torch, library_name(dtype)):
            raise UnsupportedError(f"{self.version} has no {dtype}")
        return getattr(self.torch, library_name(dtype))

    def view(self, memory: Memory, offset: int, spec: Spec) -> Tensor:
        dtype = self.dtype_named(spec.dtype)
        if isinstance(memory, self.torch.Tensor):
            flat = memory[offset : offset + spec.nbytes].view(dtype)
        else:
            flat = self.torch.frombuffer(memory, dtype=dtype, count=spec.elements, offset=offset)
        return flat.as_strided(spec.shape, spec.strides)

    def dtype_of(self, tensor: Tensor) -> str:
        return own_name(str(tensor.dtype).removeprefix("torch."))

    def strides_of(self, tensor: Tensor) -> tuple[int, ...]:
        return tuple(tensor.stride())

    def address_of(self, tensor: Tensor) -> int:
        return int(tensor.data_ptr())

    def copy(self, destination: Tensor, source: Tensor) -> None:
        # No mode that the user's code left behind gets to compute here.
        with self.torch._C.DisableTorchFunction():
            destination.copy_(source.detach().reshape(destination.shape))

    def clone(self, tensor: Tensor, dtype: str) -> Tensor:
        return tensor.detach().to(self.dtype_named(dtype), copy=True)

    def numbers(self, tensor: Tensor) -> NDArray[Any]:
        wide = self.torch.float64 if tensor.is_floating_point() else self.torch.int64
        return np.asarray(tensor.detach().cpu().to(wide).numpy())

    def laziness_of(self, tensor: Tensor) -> str:
        if type(tensor) not in (self.torch.Tensor, self.torch.nn.Parameter) or (
            vars(tensor).keys() & {"detach", "reshape", "data_ptr", "stride"}
        ):
            return f"a {type(tensor).__name__} with methods of its own"
        if tensor.layout != self.torch.strided or tensor.is_meta or tensor.is_nested:
            return "a tensor that is not dense"
        if tensor.is_neg() or tensor.is_conj() or tensor._is_zerotensor():
            return "a view that computes its values when they are read"
        if self.torch._C._len_torch_dispatch_stack() > 0:
            return "a tensor under a dispatch mode that it left on"
        return ""


NUMPY = NumpyFramework()


@functools.cache
def torch_framework() -> TorchFramework:
    return TorchFramework()


def framework_of(value: object) -> Framework | None:
    if isinstance(value, np.ndarray):
        return NUMPY
    if "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor):
        return torch_framework()
    return None


def nudge(tensor: Tensor, share: float) -> Tensor:
    """Moves each value at random by up to that share of it, in place."""
    if share:
        factors = 1 + share * np.random.default_rng().uniform(-1, 1, tuple(tensor.shape))
        tensor *= factors if isinstance(tensor, np.ndarray) else tensor.new_tensor(factors)
    return tensor


def framework_with(dtype: str) -> Framework:
    """NumPy, unless only torch has the type."""
    try:
        numpy_dtype(dtype)
    except UnsupportedError:
        return torch_framework()
    return NUMPY


def store(tensor: Tensor, memory: Memory, offset: int, spec: Spec) -> None:
    """Copies a tensor of either kind into that place, converting its type."""
    if isinstance(tensor, np.ndarray) and framework_with(spec.dtype) is not NUMPY:
        tensor = torch_framework().torch.from_numpy(NUMPY.numbers(tensor).copy())
    framework = framework_of(tensor) or NUMPY
    framework.copy(framework.view(memory, offset, spec), tensor)


def span_of(framework: Framework, tensor: Tensor) -> range:
    """The addresses from its lowest to its highest byte."""
    size = tensor.dtype.itemsize if framework is NUMPY else tensor.element_size()
    reaches = [
        (n - 1) * step * size
        for n, step in zip(tensor.shape, framework.strides_of(tensor), strict=True)
    ]
    start = framework.address_of(tensor)
    return range(
        start + sum(min(0, one) for one in reaches),
        start + size + sum(max(0, one) for one in reaches),
    )


def overlap(first: range, second: range) -> bool:
    return first.start < second.stop and second.start < first.stop


def is_broadcast(framework: Framework, tensor: Tensor) -> bool:
    return any(
        n > 1 and step == 0
        for n, step in zip(tensor.shape, framework.strides_of(tensor), strict=True)
    )


def leaves_of(result: object) -> list[Any]:
    """What a function returned, as a flat list with numbers made arrays and without any None."""
    if isinstance(result, tuple | list):
        items = tuple.__iter__(result) if isinstance(result, tuple) else list.__iter__(result)
        return [leaf for item in items for leaf in leaves_of(item)]
    if isinstance(result, dict):
        return leaves_of(
            [value for _, value in sorted(dict.items(result), key=lambda one: str(one[0]))]
        )
    if type(result) in (bool, int, float) or isinstance(result, np.generic):
        return [np.asarray(result)]
    return [] if result is None else [result]
