"""Runs torch code that was written for another device or type, unchanged."""

import contextlib
from collections.abc import Iterator
from typing import Any
from unittest import mock

import torch
from torch.overrides import TorchFunctionMode

NARROW = (torch.float32, torch.float16, torch.bfloat16)


class Redirect(TorchFunctionMode):  # type: ignore[misc]
    """Sends what is meant for CUDA to another device, and fills new memory with poison."""

    def __init__(self, device: str) -> None:
        super().__init__()
        self.device = device

    def redirected(self, value: Any) -> Any:
        is_cuda = isinstance(value, str | torch.device) and str(value).partition(":")[0] == "cuda"
        return self.device if is_cuda else value

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        if function is torch.Tensor.cuda:
            return args[0].to(self.device)
        keywords = {name: self.redirected(value) for name, value in (kwargs or {}).items()}
        result = function(*map(self.redirected, args), **keywords)
        if (
            function in (torch.empty, torch.empty_like, torch.Tensor.new_empty)
            and not result.is_meta
        ):
            result.untyped_storage().fill_(255)
        return result


class Widen(TorchFunctionMode):  # type: ignore[misc]
    """Makes every floating-point type float64, so that an `x.float()` loses nothing."""

    def widened(self, value: Any) -> Any:
        if isinstance(value, torch.dtype):
            return torch.float64 if value in NARROW else value
        return (
            value.double() if isinstance(value, torch.Tensor) and value.dtype in NARROW else value
        )

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        name = getattr(function, "__name__", "")
        if name in ("float", "half", "bfloat16"):
            return args[0].double()
        # These write to a tensor, or are about the tensor itself.
        writes = name == "__setitem__" or (name.endswith("_") and not name.endswith("__"))
        if writes or name in ("__get__", "__set__", "view", "data_ptr") or "out" in kwargs:
            return function(*args, **kwargs)
        return function(
            *map(self.widened, args), **{key: self.widened(one) for key, one in kwargs.items()}
        )


@contextlib.contextmanager
def on_device(device: str) -> Iterator[None]:
    mode = Redirect(device)
    make_generator = torch.Generator

    class Generator(make_generator):  # type: ignore[misc,valid-type]
        def __new__(cls, device: Any = "cpu") -> Any:
            return make_generator(mode.redirected(device))

    with contextlib.ExitStack() as stack:
        if not device.startswith("cuda"):
            stack.enter_context(mock.patch.object(torch, "Generator", Generator))
            stack.enter_context(mock.patch.object(torch.cuda, "synchronize", return_value=None))
        stack.enter_context(mode)
        yield


@contextlib.contextmanager
def in_float64() -> Iterator[None]:
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with Widen():
            yield
    finally:
        torch.set_default_dtype(before)
