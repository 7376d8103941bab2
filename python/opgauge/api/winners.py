"""Puts the winners of `compare --from` in the place of torch's own operators."""

import json
from collections import Counter
from pathlib import Path
from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from opgauge.api.kernels import Kernel, kernel
from opgauge.api.program import OpgaugeError
from opgauge.api.results import Result
from opgauge.api.torch_calls import READERS, Match, pair
from opgauge.api.words import Place


def has_value(text: str, value: Any) -> bool:
    if isinstance(value, tuple):
        return pair([int(one) for one in text.split("x")]) == value
    return text == value if isinstance(value, str) else float(text) == value


def title_of(case: dict[str, Any]) -> str:
    return " ".join(filter(None, (case["op"], case["shape"], case["dtype"])))


class Winners(TorchFunctionMode):  # type: ignore[misc]
    """Within `with`, a call of a winner's operator and shape runs that winner. Any other is
    torch's, as is one that needs a gradient or runs under autocast.

    `calls` counts what each winner has run. `unapplied` lists those that no call can be given to.
    """

    def __init__(self, result: dict[str, Any], **options: Any) -> None:
        super().__init__()
        if "projection" not in result:
            raise OpgaugeError("apply takes a result of compare or tune with --from")
        self.calls: Counter[str] = Counter()
        self.unapplied: list[str] = []
        self.kernels: dict[Any, list[tuple[str, Kernel]]] = {}
        self.readers: dict[Any, Any] = {}
        where = {name: result["environment"][name] for name in ("device", "threads")}
        for case in result["projection"]["cases"]:
            if case.get("best", {"speedup": 1})["speedup"] == 1:
                continue
            if case["op"] not in READERS or case["pass"] != "forward":
                self.unapplied.append(title_of(case))
                continue
            best = case["best"]
            given = {"dtype": case["dtype"], "params": best["parameters"], "tuned": False}
            winner = kernel(case["op"], case["shape"], best["what"], **where | given | options)
            key = (case["op"], *((one.shape, winner.dtypes[one.dtype]) for one in winner.inputs))
            self.kernels.setdefault(key, []).append((title_of(case), winner))
            self.readers |= READERS[case["op"]]

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if (reader := self.readers.get(function)) is None:
            return function(*args, **kwargs)
        try:
            match = reader(*args, **kwargs)
        except (TypeError, AttributeError, RuntimeError):
            match = None  # torch has the right to complain.
        found = self.winner_for(match) if match else None
        if found is None or match is None:
            return function(*args, **kwargs)
        self.calls[found[0]] += 1
        result = found[1](*match.inputs)
        return result if match.shape is None else result.view(match.shape)

    def winner_for(self, match: Match) -> tuple[str, Kernel] | None:
        inputs = match.inputs
        if not all(type(one) in (torch.Tensor, torch.nn.Parameter) for one in inputs):
            return None
        needs_gradient = torch.is_grad_enabled() and any(one.requires_grad for one in inputs)
        if needs_gradient or torch.is_autocast_enabled(inputs[0].device.type):
            return None
        key = (match.op, *((tuple(one.shape), one.dtype) for one in inputs))
        fitting = [
            (title, winner)
            for title, winner in self.kernels.get(key, ())
            if all(one.device == winner.device and one.layout == torch.strided for one in inputs)
            and all(
                has_value(winner.resolved["attributes"][name], value)
                for name, value in match.attributes.items()
            )
        ]

        def copies(entry: tuple[str, Kernel]) -> int:
            pairs = zip(inputs, entry[1].inputs, strict=True)
            return sum(one.stride() != spec.strides for one, spec in pairs)

        return min(fitting, key=copies, default=None)


def apply(result: Result | Place, **options: Any) -> Winners:
    """For `with`. It takes a result or its JSON file, and any options of `kernel`."""
    data = result.data if isinstance(result, Result) else json.loads(Path(result).read_bytes())
    return Winners(data, **options)
