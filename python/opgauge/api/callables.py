"""Carries a callable from this process to opgauge's workers, even from a notebook's cell."""

import contextlib
import inspect
import io
import linecache
import pickletools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cloudpickle

from opgauge import sources
from opgauge.api.program import OpgaugeError

LOADER = """\
import pickle
import sys
from pathlib import Path
{imports}
sys.path += {path!r}
function = pickle.loads(Path(__file__).with_suffix(".pickle").read_bytes())
"""


def rebuild_jit(function: Any, lines: list[str], options: dict[str, Any]) -> Any:
    import triton

    # Triton compiles from the source, which for a cell is in no file.
    name = function.__code__.co_filename
    linecache.cache[name] = (sum(map(len, lines)), None, lines, name)
    return triton.jit(function, **options)


def rebuild_wrapper(decorator: str, kernel: Any, options: dict[str, Any]) -> Any:
    import triton

    return getattr(triton, decorator)(**options)(kernel)


class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Triton's kernels hold locks and compiled code, so they are decorated afresh."""

    def reducer_override(self, value: Any) -> Any:
        kind = type(value).__name__ if type(value).__module__.startswith("triton") else ""
        if kind in ("JITFunction", "InterpretedFunction"):
            kept = ("do_not_specialize", "do_not_specialize_on_alignment", "noinline")
            options = {name: vars(value)[name] for name in kept if name in vars(value)}
            return rebuild_jit, (
                value.fn,
                linecache.getlines(value.fn.__code__.co_filename),
                options,
            )
        if kind == "Autotuner":
            options = {
                name: getattr(value, name) for name in ("configs", "reset_to_zero", "restore_value")
            }
            return rebuild_wrapper, ("autotune", value.fn, options | {"key": value.keys})
        if kind == "Heuristics":
            return rebuild_wrapper, ("heuristics", value.fn, {"values": value.values})
        return super().reducer_override(value)


def file_of(function: object) -> Path | None:
    name = getattr(inspect.getmodule(function), "__file__", None)
    return Path(name) if name else None


@contextlib.contextmanager
def by_value(function: object) -> Iterator[None]:
    """The user's own module goes as it is in memory, which its file may no longer be."""
    file, module = file_of(function), inspect.getmodule(function)
    is_users = file is not None and not any(
        part in ("site-packages", "dist-packages") for part in file.parts
    )
    if not is_users or getattr(module, "__name__", "").partition(".")[0] in sys.stdlib_module_names:
        yield
        return
    cloudpickle.register_pickle_by_value(module)
    try:
        yield
    finally:
        cloudpickle.unregister_pickle_by_value(module)


def pickled(function: object) -> bytes:
    for context in (by_value(function), contextlib.nullcontext()):
        stream = io.BytesIO()
        try:
            with context:
                Pickler(stream).dump(function)
        except Exception as error:  # Whatever the function refers to has its own errors.
            cause = str(error)
        else:
            return stream.getvalue()
    raise OpgaugeError(
        f"{label_of(function)} cannot be sent to a worker: {cause}; put it in a file, and give "
        "'FILE.py:FUNCTION'"
    )


def takes_torch(function: object, pickle: bytes, given: str) -> bool:
    """By the tensors that were given; else by the library that it uses, or that is loaded."""
    if given:
        return given == "torch"
    texts = (one for _, one, _ in pickletools.genops(pickle) if isinstance(one, str))
    used = {text.partition(".")[0] for text in texts}
    file = file_of(function)
    if used & sources.TORCH_LIBRARIES:
        return True
    if "numpy" in used:
        return False
    return "torch" in sys.modules or (file is not None and sources.imports_torch(file))


def label_of(function: object) -> str:
    inner = getattr(function, "func", function)
    return str(getattr(inner, "__name__", type(inner).__name__)).strip("<>")


def target_for(function: Callable[..., Any], file: Path, given_tensors: str) -> str:
    """Writes the file, and returns what --impl takes."""
    pickle = pickled(function)
    file.with_suffix(".pickle").write_bytes(pickle)
    imports = "import torch" if takes_torch(function, pickle, given_tensors) else ""
    path = [str(Path(folder).absolute()) for folder in sys.path]
    file.write_text(LOADER.format(imports=imports, path=path), encoding="utf-8")
    return f"{file}:function"
