"""Calls one of torch's own operators with the arguments that a shape spells out.

src/advise/work/translation.cpp writes such shapes, and docs/from-profile.md has their form.
"""

import contextlib
import re
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

import torch

from opgauge.arguments import typed
from opgauge.errors import InputError, describe
from opgauge.tensors import DTYPES, Spec, Tensor, leaves_of, torch_framework

TENSOR = re.compile(r"(\d+(?:x\d+)*):(\w+)(?::axes=([\d,]+))?")

# By their numbers in c10::ScalarType, which is how a profile records them.
SCALAR_TYPES = dict(enumerate(["uint8", "int8", "int16", "int32", "int64", "float16", "float32"]))
SCALAR_TYPES |= {7: "float64", 11: "bool", 15: "bfloat16"}

# A profile has no value for a tensor of no axes.
ANY_NUMBER = 2

UNREPEATABLE = {
    "nondeterministic_seeded": "its result is random",
    "data_dependent_output": "it only reads a value out",
}


@dataclass(frozen=True)
class Slot:
    """The place of a tensor among the arguments."""

    position: int


def tensor_type(name: str) -> str:
    if name not in DTYPES:
        raise InputError(f"'{name}' is no type; they are {', '.join(DTYPES)}")
    return name


class Replay:
    def __init__(self, op: str, call: str) -> None:
        self.specs: list[Spec] = []
        values = [self.read(text.strip()) for text in call.split(";")]
        packet = getattr(torch.ops.aten, op.removeprefix("aten::"), None)
        if not isinstance(packet, torch._ops.OpOverloadPacket):
            raise InputError(f"torch {torch.__version__} has no such operator")
        overloads = [getattr(packet, name) for name in packet.overloads()]
        # A profile records every argument, and a person may leave the last ones out.
        for overload in sorted(
            overloads, key=lambda one: len(one._schema.arguments) != len(values)
        ):
            with contextlib.suppress(TypeError):
                self.arguments = bound(overload._schema.arguments, values)
                self.overload = overload
                return
        raise InputError("no form of it takes these arguments")

    def read(self, text: str) -> Any:
        if text.startswith("(") and text.endswith(")"):
            return [self.read_tensor(one) for one in text[1:-1].split("|") if one]
        if text.startswith("scalar:"):
            dtype = torch_framework().dtype_named(tensor_type(text.partition(":")[2]))
            return torch.tensor(ANY_NUMBER).to(dtype)
        if ":" in text:
            return self.read_tensor(text)
        if text.lstrip("-") in ("inf", "nan"):
            return float(text)
        return typed({"": text})[""] if text else None

    def read_tensor(self, text: str) -> Slot:
        parts = TENSOR.fullmatch(text)
        shape = tuple(map(int, parts[1].split("x"))) if parts else (0,)
        if parts is None or 0 in shape:
            raise InputError(f"expected a tensor as in 64x512:float32, not '{text}'")
        order = [int(one or -1) for one in parts[3].split(",")] if parts[3] else range(len(shape))
        if sorted(order) != list(range(len(shape))):
            raise InputError(f"'{text}' must list each axis once")
        ranks = tuple(len(shape) - order.index(axis) for axis in range(len(shape)))
        self.specs.append(Spec.row_major("", tensor_type(parts[2]), shape).laid_out_like(ranks))
        return Slot(len(self.specs) - 1)

    def inputs(self) -> list[dict[str, Any]]:
        """As a probe's question lists them."""
        return [asdict(spec) for spec in self.specs]

    def names(self) -> list[str]:
        def each() -> Iterator[str]:
            for name, value in self.arguments.items():
                if isinstance(value, Slot):
                    yield name
                elif isinstance(value, list) and value and isinstance(value[0], Slot):
                    yield from (f"{name}{index}" for index in range(len(value)))

        return list(each())

    def attributes(self) -> dict[str, str]:
        """The arguments that are no tensors, for an implementation that takes them by name."""
        plain = (bool, int, float, str)
        return {
            name: repr(value)
            for name, value in self.arguments.items()
            if all(
                isinstance(one, plain) for one in (value if isinstance(value, list) else [value])
            )
        }

    def function(self) -> Any:
        """Of the tensors. Its call is spelt out once, so that the timing holds no more than it."""
        constants: dict[str, Any] = {"operator": self.overload, "present": present}

        def spelt(value: Any) -> str:
            if isinstance(value, Slot):
                return f"tensors[{value.position}]"
            if isinstance(value, list) and any(isinstance(one, Slot) for one in value):
                return f"[{', '.join(map(spelt, value))}]"
            name = f"constant{len(constants)}"
            constants[name] = value
            return name

        # Only the schema's names and our own reach this text.
        call = ", ".join(
            (f"{one.name}=" if one.kwarg_only else "") + spelt(self.arguments[one.name])
            for one in self.overload._schema.arguments
        )
        wrap = "present" if len(self.overload._schema.returns) > 1 else ""
        return eval(f"lambda *tensors: {wrap}(operator({call}))", constants)

    def obstacle(self) -> str:
        """Found on tensors with no memory, so it is quick at any size."""
        for tag in self.overload.tags:
            if tag.name in UNREPEATABLE and self.arguments.get("dropout_p") != 0:
                return UNREPEATABLE[tag.name]
        if not self.specs or "empty" in self.overload.__name__:
            return "it computes nothing from a tensor"
        if self.overload.is_view or torch.Tag.inplace_view in self.overload.tags:
            return "it only makes a view"
        dtype_named = torch_framework().dtype_named
        tensors = [
            torch.empty_strided(one.shape, one.strides, dtype=dtype_named(one.dtype), device="meta")
            for one in self.specs
        ]
        with contextlib.suppress(NotImplementedError):  # Then only a real run can tell.
            results = leaves_of(self.function()(*tensors))
            has_tensor = any(isinstance(one, torch.Tensor) for one in results)
            if not has_tensor and not self.overload._schema.is_mutable:
                return "it returns no tensor"
        return ""


def present(results: tuple[Tensor, ...]) -> list[Tensor]:
    return [one for one in results if isinstance(one, torch.Tensor) and one.numel() > 0]


def converted(argument: Any, value: Any) -> Any:
    """Raises TypeError if the value does not suit the schema's argument."""
    kind = str(argument.real_type).removeprefix("Optional[")
    if value is None or kind.startswith(("Layout", "MemoryFormat", "Device")):
        if argument.has_default_value():
            return argument.default_value
        if str(argument.real_type).startswith("Optional["):
            return None
        raise TypeError
    first = value[0] if isinstance(value, list) and value else value
    is_tensor = isinstance(first, Slot | torch.Tensor)
    if ("Tensor" in kind) != is_tensor or (isinstance(value, list) and "List" not in kind):
        raise TypeError
    if kind.startswith("ScalarType") and value in SCALAR_TYPES:
        return getattr(torch, SCALAR_TYPES[value])
    if kind.startswith(("str", "bool")) != isinstance(value, str | bool) and "number" not in kind:
        raise TypeError
    return value


def bound(arguments: list[Any], values: list[Any]) -> dict[str, Any]:
    if len(values) > len(arguments):
        raise TypeError
    padded = [*values, *[None] * (len(arguments) - len(values))]
    return {one.name: converted(one, value) for one, value in zip(arguments, padded, strict=True)}


def function_for(op: str, call: str) -> Replay:
    return Replay(op, call)


def obstacle_for(op: str, call: str) -> str:
    """Why it cannot be raced; empty if nothing shows."""
    try:
        return Replay(op, call).obstacle()
    except Exception as error:
        return describe(error).splitlines()[0]
