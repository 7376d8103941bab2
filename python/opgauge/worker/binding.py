"""Decides which keywords an implementation gets."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from opgauge.arguments import parameters_of, positional_names, typed
from opgauge.backends.windows import Windows
from opgauge.errors import RefusalError, UnsupportedError, suggestion
from opgauge.tensors import Tensor

# For a function that does not tell its parameters, as torch's own do not.
TORCH_KEYWORDS = {
    "conv2d": ("stride", "padding", "dilation", "groups"),
    "pool2d": ("kernel_size", "stride", "padding", "ceil_mode"),
    "pool3d": ("kernel_size", "stride", "padding", "ceil_mode"),
    "gelu": ("approximate",),
    "attention": ("is_causal", "enable_gqa"),
}


@dataclass
class Binding:
    trailing: tuple[Any, ...] = ()  # Positional arguments after the inputs.
    keywords: dict[str, Any] = field(default_factory=dict)
    takes_outputs: bool = False
    note: str = ""


def offered_keywords(problem: dict[str, Any], is_builtin: bool) -> dict[str, Any]:
    """What a function gets if it has a parameter of that name."""
    attributes = {
        name: text for name, text in problem["attributes"].items() if name not in ("shape", "pass")
    }
    offered = {"threads": problem["threads"], **typed(attributes)}
    if not is_builtin:
        return offered
    offered["bias"] = None
    if "eps" in attributes:
        offered["eps"] = offered["epsilon"] = float(attributes["eps"])
    if "causal" in attributes:
        offered["causal"] = offered["is_causal"] = attributes["causal"] == "1"
        offered["enable_gqa"] = attributes["heads"] != attributes["kv_heads"]
    if "window" in attributes:
        windows = Windows.of(attributes)
        offered |= vars(windows) | {
            "kernel_size": windows.window,
            "padding": windows.pad_left,
            "pad": windows.pad_left,
            "return_indices": attributes.get("index", "none") != "none",
            "index": attributes.get("index", "none"),
        }
    return offered


def count_required(function: Callable[..., Any], problem: dict[str, Any], is_builtin: bool) -> int:
    """Its parameters that only a tensor can fill."""
    offered = offered_keywords(problem, is_builtin).keys() | problem["parameters"].keys()
    offered -= {one["spec"]["name"] for one in problem["inputs"]}
    return sum(name not in offered for name in positional_names(function, True))


def bind(
    function: Callable[..., Any],
    problem: dict[str, Any],
    is_builtin: bool,
    argument_count: int,
    outputs: list[Tensor],
    optional: list[str],
) -> Binding:
    parameters = parameters_of(function)
    named = [
        one.name for one in parameters if one.kind not in (one.VAR_POSITIONAL, one.VAR_KEYWORD)
    ]
    takes_any = not parameters or any(one.kind is one.VAR_KEYWORD for one in parameters)
    free = [name for name in named if name not in positional_names(function)[:argument_count]]
    offered = offered_keywords(problem, is_builtin)
    if is_builtin:
        wanted = free if named else list(TORCH_KEYWORDS.get(problem["op"], ()))
    else:
        wanted = free + ([name for name in offered if name != "threads"] if takes_any else [])
    keywords = {name: offered[name] for name in wanted if name in offered}
    if keywords.keys() & {"padding", "pad"} and offered.get("pad_left") != offered.get("pad_right"):
        raise UnsupportedError("takes one padding for both sides, and these differ")

    skipped = []
    for name, value in typed(problem["parameters"]).items():
        if takes_any or name in free:
            keywords[name] = value
        elif name in optional:
            skipped.append(name)
        else:
            raise RefusalError(f"has no parameter '{name}'{suggestion(name, free)}")

    # Outputs go to `out`, or to exactly as many parameters as are left without a value.
    unfilled = [
        one for one in positional_names(function, True)[argument_count:] if one not in keywords
    ]
    takes_outputs = bool(outputs) and ("out" in free or len(unfilled) == len(outputs))
    if len(unfilled) == len(outputs):
        keywords |= zip(unfilled, outputs, strict=True)
    elif takes_outputs:
        keywords["out"] = outputs[0] if len(outputs) == 1 else tuple(outputs)

    # By position as far as possible: it is quicker, and all that an autograd function takes.
    trailing = []
    for name in positional_names(function)[argument_count:]:
        if name not in keywords:
            break
        trailing.append(keywords.pop(name))
    note = f"takes no {', '.join(skipped)}" if skipped else ""
    return Binding(tuple(trailing), keywords, takes_outputs, note)
