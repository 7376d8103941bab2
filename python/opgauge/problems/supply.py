"""Where the values of a case's inputs come from."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from opgauge.arguments import take_apart
from opgauge.errors import InputError
from opgauge.problems.input_files import read_tensors
from opgauge.problems.subjects import Subject
from opgauge.tensors import (
    DTYPES,
    NUMPY,
    Framework,
    Spec,
    Tensor,
    framework_of,
    framework_with,
    is_float,
    store,
)
from opgauge.worker import native

Values = tuple[float, float]
WHOLE_RANGES = {"bool": (0, 1), "uint8": (0, 255), "int8": (-128, 127)}


@dataclass
class Block:
    """A tensor in memory of its own, which either framework can view."""

    spec: Spec
    memory: NDArray[np.uint8]
    values: Values | None = None  # If they are random.
    has_own_range: bool = False

    @staticmethod
    def empty(spec: Spec) -> "Block":
        padded = np.empty(spec.nbytes + 64, np.uint8)
        return Block(spec, padded[-NUMPY.address_of(padded) % 64 :][: spec.nbytes])

    def view(self, framework: Framework | None = None) -> Tensor:
        return (framework or framework_with(self.spec.dtype)).view(self.memory, 0, self.spec)

    def sample(self) -> NDArray[Any]:
        """Some values from all over it, in their order in memory."""
        flat = replace(self, spec=Spec.row_major("", self.spec.dtype, (self.spec.elements,))).view()
        return framework_with(self.spec.dtype).numbers(flat[:: self.spec.elements >> 16 | 1])

    def varied(self, factor: float, signs: int) -> "Block":
        if factor == 1 and signs == native.KEPT:
            return self
        other = Block.empty(self.spec)
        other.memory[:] = self.memory
        native.vary(
            self.spec.dtype, NUMPY.address_of(other.memory), self.spec.elements, factor, signs
        )
        return other


@dataclass
class Wish:
    """A tensor that is still to be filled, from `source` or at random."""

    spec: Spec
    source: Tensor = None
    values: Values | None = None
    has_own_range: bool = False

    def fill(self, seed: int) -> Block:
        block = replace(
            Block.empty(self.spec), values=self.values, has_own_range=self.has_own_range
        )
        if self.values is None:
            store(self.source, block.memory, 0, self.spec)
        else:
            native.fill(
                self.spec.dtype,
                NUMPY.address_of(block.memory),
                self.spec.elements,
                seed,
                self.values,
            )
        return block


class Supply:
    def __init__(
        self, question: dict[str, Any], subject: Subject | None, names: list[str], required: int
    ) -> None:
        """`names` are those of the operator's parameters, of which `required` have no default."""
        self.question = question
        self.subject = subject if subject is not None and subject.generates else None
        self.names = names
        self.listed = question["inputs"]
        if "shape" in question:
            if self.listed or self.subject:
                raise InputError("--shape gives all inputs one shape, but they have their own")
            self.listed = [{"shape": question["shape"]}] * max(1, required)
        if not self.listed and not self.subject:
            raise InputError(f"give each input ({', '.join(names)}), as in --input 8x4096:float16")
        self.is_given = self.subject is not None or any("file" in one for one in self.listed)
        self.float_values: Values = (-1, 1)
        self.upstream: list[Spec] = []  # The gradients that a backward pass starts from.

    def wishes(self, number: int, device: str = "") -> tuple[str, list[Wish]]:
        """The template of the arguments, and their tensors."""
        template = ""
        wishes: list[Wish] = []
        if self.subject is not None:
            arguments = self.subject.generate(number, device or self.subject.device)
            template, tensors = take_apart(arguments)
            if [id(one) for one in tensors] == [id(one) for one in arguments]:
                template = ""
            wishes = [self.wish_for(one, keeps_layout=True) for one in tensors]
        for one in self.listed:
            if "file" in one:
                tensors = read_tensors(
                    one["file"], one["key"], self.names, self.question["memory_bytes"]
                )
                wishes += [self.wish_for(tensor, keeps_layout=False) for tensor in tensors]
            else:
                wishes.append(self.random_wish(one))
        if not wishes:
            raise InputError("its inputs hold no tensor")
        for position, wish in enumerate(wishes):
            is_named = (
                not template
                and position < len(self.names)
                and not (self.subject and self.subject.is_gpu_mode)
            )
            wish.spec = replace(
                wish.spec, name=self.names[position] if is_named else f"input{position}"
            )
            if wish.source is None and wish.values is None:
                wish.values = (0, shortest_axis(wishes) - 1)
        return template, wishes + [Wish(spec, None, (-1, 1)) for spec in self.upstream]

    def wish_for(self, tensor: Tensor, keeps_layout: bool) -> Wish:
        framework = framework_of(tensor) or NUMPY
        dtype = framework.dtype_of(tensor)
        if dtype not in DTYPES:
            raise InputError(f"an input's type is {dtype}, and opgauge takes {', '.join(DTYPES)}")
        spec = Spec.row_major(
            "", (is_float(dtype) and self.question["dtype"]) or dtype, tuple(tensor.shape)
        )
        return Wish(
            spec.laid_out_like(framework.strides_of(tensor)) if keeps_layout else spec, tensor
        )

    def random_wish(self, listed: dict[str, Any]) -> Wish:
        dtype = listed.get("dtype") or self.question["dtype"] or "float32"
        usual = self.float_values if is_float(dtype) else WHOLE_RANGES.get(dtype)
        own = listed.get("values")
        spec = Spec.row_major("", dtype, tuple(listed["shape"]))
        return Wish(
            replace(spec, strides=tuple(listed.get("strides", spec.strides))),
            None,
            (own[0], own[1]) if own else usual,
            bool(own),
        )

    def seed(self, number: int, position: int) -> int:
        return int(self.question["seed"]) + (number << 20) + position

    def fill(self, wishes: list[Wish], number: int) -> list[Block]:
        return [wish.fill(self.seed(number, position)) for position, wish in enumerate(wishes)]


def shortest_axis(wishes: list[Wish]) -> int:
    """Integers below it can index any axis of the floating-point inputs."""
    sizes = [
        size for one in wishes if is_float(one.spec.dtype) for size in one.spec.shape if size > 1
    ]
    return min([*sizes, 2**15]) if sizes else 100


def require_memory(specs: list[Spec], available: int, hint: str) -> None:
    """Each tensor is held some three times in its own type, and twice in float64."""
    needed = sum(3 * spec.nbytes + 16 * spec.elements for spec in specs)
    if needed > available:
        raise InputError(
            f"checking it in float64 needs about {math.ceil(needed / 2**30)} GiB of memory, and "
            f"{available / 2**30:.1f} GiB is available{hint}"
        )
