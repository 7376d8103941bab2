"""What the server imports, so that its workers need not."""

import contextlib
import gc
import importlib
import os
import sys

from opgauge.worker.roles import Role

# Each takes from a third of a second to several, and starts no thread and opens no device.
SLOW_TO_IMPORT = (
    "triton.language",
    "torch._inductor.config",
    "torch._dynamo",
    "torch.fx.experimental.symbolic_shapes",  # By the first backward pass.
    "ml_dtypes",  # For NumPy's narrow types.
)


class Preloader:
    def __init__(self) -> None:
        self.tried: set[str] = set()
        self.reader, self.writer = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)

    def prepare_for(self, role: Role) -> None:
        if role.device == "cpu":
            os.environ.setdefault("TRITON_INTERPRET", "1")
        names = [
            "opgauge.worker.survey" if role.kind == "survey" else "opgauge.worker.implementation"
        ]
        names += ["opgauge.problems.oracle"] if role.kind == "oracle" else []
        names += ["torch"] if role.imports_torch() else []
        names += ["torch_npu"] if role.device.startswith("npu") else []
        with contextlib.suppress(BlockingIOError):
            names += [SLOW_TO_IMPORT[one] for one in os.read(self.reader, 1 << 16)]
        for name in names:
            if name in self.tried:
                continue
            self.tried.add(name)
            # A worker that needs it will meet the same error, and can report it.
            with contextlib.suppress(Exception):
                importlib.import_module(name)
            gc.freeze()  # A collection in a worker would copy every page that it visits.

    def report_imports(self) -> None:
        """From a worker: tells the server which of the slow ones it had to import itself."""
        needed = [
            i
            for i, name in enumerate(SLOW_TO_IMPORT)
            if name in sys.modules and name not in self.tried
        ]
        with contextlib.suppress(OSError):
            os.write(self.writer, bytes(needed))
