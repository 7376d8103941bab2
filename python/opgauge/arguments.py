"""What a function is called with, besides or around its tensors."""

import ast
import base64
import inspect
import io
import pickle
from collections.abc import Callable, Sequence
from typing import Any

from opgauge.tensors import Tensor, framework_of

WORDS = {"true": True, "false": False, "none": None, "null": None}


def typed(settings: dict[str, str]) -> dict[str, Any]:
    """Each value as Python would read it, or else as text."""

    def value_of(text: str) -> Any:
        try:
            return WORDS[text.lower()] if text.lower() in WORDS else ast.literal_eval(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            return text

    return {name: value_of(text) for name, text in settings.items()}


def parameters_of(function: Callable[..., Any]) -> list[inspect.Parameter]:
    """Empty if it does not tell."""
    owner = getattr(function, "__self__", None)
    is_autograd = isinstance(owner, type) and hasattr(owner, "backward")
    inner = getattr(owner if is_autograd else function, "forward", function)
    try:
        parameters = list(inspect.signature(inner).parameters.values())
    except (TypeError, ValueError):
        return []
    return parameters[1:] if is_autograd and parameters[0].name == "ctx" else parameters


def positional_names(function: Callable[..., Any], required: bool = False) -> list[str]:
    return [
        one.name
        for one in parameters_of(function)
        if one.kind <= one.POSITIONAL_OR_KEYWORD and (one.default is one.empty or not required)
    ]


def take_apart(arguments: tuple[Any, ...]) -> tuple[str, list[Tensor]]:
    """The tensors anywhere among the arguments, and a template of all the rest."""
    tensors: list[Tensor] = []
    positions: dict[int, int] = {}

    class Pickler(pickle.Pickler):
        def persistent_id(self, value: Any) -> int | None:
            if framework_of(value) is None or 0 in value.shape:
                return None
            if positions.setdefault(id(value), len(tensors)) == len(tensors):
                tensors.append(value)
            return positions[id(value)]

    template = io.BytesIO()
    Pickler(template).dump(arguments)
    return base64.b64encode(template.getvalue()).decode(), tensors


def put_together(template: str, tensors: Sequence[Tensor]) -> tuple[Any, ...]:
    """An empty template stands for the tensors alone. Any other comes from `take_apart`."""
    if not template:
        return tuple(tensors)

    class Unpickler(pickle.Unpickler):
        def persistent_load(self, position: int) -> Tensor:
            return tensors[position]

    return tuple(Unpickler(io.BytesIO(base64.b64decode(template))).load())
