"""Notices code that replaces a clock or a checker. The timer itself is out of Python's reach."""

import functools
import sys
from typing import Any

from opgauge.errors import WrongError

CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "thread_time", "clock_gettime")
DEVICE_CALLS = ("synchronize", "Event", "Event.record", "Event.synchronize", "Event.elapsed_time")
WATCHED = [
    *(f"time.{name}{unit}" for name in CLOCKS for unit in ("", "_ns")),
    *(f"numpy.{name}" for name in ("copyto", "asarray", "allclose", "isclose")),
    *(f"torch.{name}" for name in ("allclose", "isclose", "frombuffer", "testing.assert_close")),
    *(f"torch.Tensor.{name}" for name in ("copy_", "detach", "reshape", "data_ptr")),
]


class Seals:
    """Make it before the user's code is imported."""

    def __init__(self, device: str) -> None:
        # torch_npu itself may redirect torch.cuda.
        kind = "npu" if device.startswith("npu") else "cuda"
        self.sealed: list[tuple[str, Any, str, Any]] = []
        for path in [*WATCHED, *(f"torch.{kind}.{name}" for name in DEVICE_CALLS)]:
            module, *owners, name = path.split(".")
            owner = functools.reduce(
                lambda one, part: getattr(one, part, None), owners, sys.modules.get(module)
            )
            self.seal(path, owner, name)
        for path, module_object in list(sys.modules.items()):
            for name, value in vars(module_object).items() if path.startswith("opgauge.") else ():
                if callable(value):
                    self.seal(f"{path}.{name}", module_object, name)
        self.hooks = (sys.gettrace(), sys.getprofile())

    def seal(self, path: str, owner: object, name: str) -> None:
        if hasattr(owner, name):
            self.sealed.append((path, owner, name, getattr(owner, name)))

    def check(self) -> None:
        for path, owner, name, original in self.sealed:
            if getattr(owner, name, None) != original:
                raise WrongError(f"replaced {path}: a patched timer or checker")
        if (sys.gettrace(), sys.getprofile()) != self.hooks:
            raise WrongError("left a tracing hook on, which would run outside the timing")
