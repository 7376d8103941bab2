"""Turns Python's values into the words of a command line."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import Any

Place = str | os.PathLike[str]
Implementation = Place | Callable[..., Any]
Implementations = Implementation | Sequence[Implementation] | Mapping[str, Implementation]
Shape = str | int | Sequence[int]

# These may be on without their option, so False has to say so.
SWITCHES = ("cache", "charts", "tuned")


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]


def option_words(options: Mapping[str, Any]) -> list[str]:
    """max_time=2 is --max-time=2, True is a flag, and a list repeats its option."""
    negated = {f"no_{name}": True for name in SWITCHES if options.get(name) is False}
    return [
        "--" + name.rstrip("_").replace("_", "-") + ("" if one is True else f"={one}")
        for name, value in {**options, **negated}.items()
        for one in listed(value)
        if one is not False
    ]


def path_word(path: Place) -> str:
    name = os.fspath(path)
    return f"./{name}" if name.startswith("-") else name


def shape_texts(shape: Shape | Sequence[Shape] | None) -> list[str]:
    """A tuple of numbers is one shape, and a list is several."""
    is_one = isinstance(shape, tuple) and all(isinstance(size, Integral) for size in shape)
    return ["x".join(map(str, listed(one))) for one in ([shape] if is_one else listed(shape))]


def dtype_text(dtype: Any) -> str:
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    return name.replace("e4m3fn", "e4m3") if name.endswith("e4m3fn") else name


def library_of(value: Any) -> str:
    torch = sys.modules.get("torch")
    if torch is not None and isinstance(value, torch.Tensor):
        return "torch"
    return "numpy" if hasattr(value, "__array__") else ""


class Luggage:
    """The files that carry one call's tensors and callables."""

    def __init__(self, folder: Path, inputs: Sequence[Any]) -> None:
        self.folder = folder
        self.inputs = inputs
        self.library = max(map(library_of, inputs), default="")
        self.count = 0

    def new_file(self, ending: str) -> Path:
        self.count += 1
        return self.folder / f"given_{self.count}{ending}"

    def device(self) -> str | None:
        devices = {str(one.device) for one in self.inputs if library_of(one) == "torch"}
        return min(devices - {"cpu"}, default=None)

    def input_text(self, value: Any) -> str:
        if isinstance(value, str | os.PathLike):
            return str(value)
        if library_of(value) == "torch":
            file = self.new_file(".pt")
            # A view would bring its whole storage along.
            sys.modules["torch"].save(value.detach().cpu().clone(), file)
        elif library_of(value) == "numpy":
            import numpy as np

            file = self.new_file(".npy")
            np.save(file, value, allow_pickle=False)
        else:
            raise TypeError(f"an input is a tensor or a text, and not {value!r}; see args=")
        return str(file)

    def target(self, what: Implementation) -> str:
        if not callable(what):
            return os.fspath(what)
        from opgauge.api.callables import target_for

        return target_for(what, self.new_file(".py"), self.library)

    def implementation_texts(self, impl: Implementations | None) -> list[str]:
        if isinstance(impl, Mapping):
            return [f"{label}={self.target(what)}" for label, what in impl.items()]
        texts, labels = [], list[str]()
        for what in listed(impl):
            if not callable(what):
                texts.append(os.fspath(what))
                labels.append(texts[-1])
                continue
            from opgauge.api.callables import label_of

            labels.append(label_of(what))
            repeats = labels.count(labels[-1])
            texts.append(f"{labels[-1]}{f' {repeats}' if repeats > 1 else ''}={self.target(what)}")
        return texts
