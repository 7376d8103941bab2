"""Brings what a function returned to the coordinator's memory, and refuses what is no result."""

from dataclasses import dataclass
from typing import Any

from opgauge.errors import WrongError
from opgauge.tensors import (
    Framework,
    Memory,
    Spec,
    Tensor,
    framework_of,
    is_broadcast,
    is_float,
    leaves_of,
    overlap,
    span_of,
    store,
)
from opgauge.worker import native

LEFT_TO_A_THREAD = (
    "its output was still being written after the call had returned: work is left to a thread"
)


@dataclass(frozen=True)
class Slot:
    spec: Spec
    offset: int

    @staticmethod
    def from_json(json: dict[str, Any]) -> "Slot":
        return Slot(Spec.from_json(json["spec"]), json["offset"])


@dataclass
class Collector:
    outputs: list[Slot]
    memory: Memory
    base_address: int  # Of the memory that the implementation works on.
    inputs: range  # The addresses of all that it must only read.
    counts: set[int]  # How many tensors it may return.
    allows_views: bool
    on_host: bool
    copied_bytes: int = 0

    def collect(self, result: object) -> bool:
        """Says whether it had to copy anything."""
        tensors = leaves_of(result)
        frameworks = [framework_for(one) for one in tensors]
        spans = [
            span_of(*pair)
            for pair in zip(frameworks, tensors, strict=True)
            if 0 not in pair[1].shape
        ]
        watched = spans if self.on_host else []
        glances = [native.glance(span) for span in watched]
        if len(tensors) not in self.counts:
            raise WrongError(
                f"returned {count_of(len(tensors))}, expected {count_of(max(self.counts))}"
            )
        for slot, framework, tensor in zip(self.outputs, frameworks, tensors, strict=False):
            check_form(slot.spec, framework, tensor)
        self.copied_bytes = 0
        for slot, framework, tensor, span in zip(
            self.outputs, frameworks, tensors, spans, strict=False
        ):
            if span.start == self.base_address + slot.offset and same_layout(
                slot.spec, framework, tensor
            ):
                continue
            self.check_no_view(slot.spec, framework, tensor, span)
            store(tensor, self.memory, slot.offset, slot.spec)
            self.copied_bytes += slot.spec.nbytes
        if glances != [native.glance(span) for span in watched]:
            raise WrongError(LEFT_TO_A_THREAD)
        return self.copied_bytes > 0

    def check_no_view(self, spec: Spec, framework: Framework, tensor: Tensor, span: range) -> None:
        """Any dense layout will do, but the copy must not be what computes the result."""
        if self.allows_views:
            return
        rearranges = overlap(span, self.inputs) and not same_layout(spec, framework, tensor)
        if rearranges or is_broadcast(framework, tensor):
            kind = "view of an input" if rearranges else "broadcast view"
            raise WrongError(
                f"returned {spec.name} as a {kind}, a lazy tensor whose work is left to its reader"
            )


def framework_for(value: object) -> Framework:
    framework = framework_of(value)
    laziness = framework.laziness_of(value) if framework else f"a {type(value).__name__}"
    if framework is None or laziness:
        raise WrongError(f"returned {laziness}: a lazy tensor, or no plain tensor at all")
    return framework


def count_of(tensors: int) -> str:
    return {0: "nothing", 1: "1 tensor"}.get(tensors, f"{tensors} tensors")


def check_form(spec: Spec, framework: Framework, tensor: Tensor) -> None:
    dtype = framework.dtype_of(tensor)
    shape = tuple(tensor.shape)
    is_number = spec.elements == 1 and set(shape) <= {1}
    if shape != spec.shape and not is_number:
        raise WrongError(f"returned {spec.name} with the shape {shape}, expected {spec.shape}")
    # Libraries differ in the integers that they index with, and Python has one kind of float.
    is_alike = ("int" in dtype and "int" in spec.dtype) or (
        is_number and is_float(dtype) and is_float(spec.dtype)
    )
    if dtype != spec.dtype and not is_alike:
        raise WrongError(f"returned {spec.name} in {dtype}, expected {spec.dtype}")


def same_layout(spec: Spec, framework: Framework, tensor: Tensor) -> bool:
    return framework.dtype_of(tensor) == spec.dtype and all(
        size == 1 or mine == wanted
        for size, mine, wanted in zip(
            spec.shape, framework.strides_of(tensor), spec.strides, strict=False
        )
    )
