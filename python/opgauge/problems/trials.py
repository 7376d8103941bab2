"""Chooses how a case's values vary: from call to call, and in the checks at other scales."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from opgauge.problems.supply import Block
from opgauge.tensors import DTYPES, is_float
from opgauge.worker import native

Variations = list[tuple[float, int]]  # A factor and signs, for each input.

# Whether the reference still works on inputs that are varied so.
Test = Callable[[Variations], bool]


@dataclass
class Character:
    """What an input's values are like."""

    is_buffer: bool  # Never initialised: a place for a result.
    is_zero: bool
    is_real: bool  # Not a mask, nor indices kept as floats.
    is_sorted: bool
    has_negatives: bool
    peak: float

    @staticmethod
    def of(block: Block) -> "Character":
        sample = block.sample()
        finite = sample[np.isfinite(sample)]
        return Character(
            is_buffer=block.values is None and bool((block.memory == 255).all()),
            is_zero=not block.memory.any(),
            is_real=is_float(block.spec.dtype) and bool((finite != np.round(finite)).any()),
            is_sorted=bool((sample[1:] >= sample[:-1]).all()),
            has_negatives=bool((finite < 0).any()),
            peak=float(np.abs(finite).max(initial=0)),
        )


def rules_for(
    blocks: list[Block], characters: list[Character], works: Test
) -> list[tuple[bool, bool]]:
    """Whether each input rolls, and whether it scales.

    Scaling keeps zeros, signs, order and symmetry. Rolling keeps none of them, so given values roll
    only where nothing can scale.
    """
    rolls = [block.values is not None for block in blocks]
    scales = [
        one.is_real and not block.has_own_range
        for block, one in zip(blocks, characters, strict=True)
    ]
    if not any(scales + rolls):
        rolls = [not (one.is_sorted or one.is_buffer) for one in characters]
    if not any(scales + rolls):
        scales = [
            is_float(block.spec.dtype) and one.peak > 0
            for block, one in zip(blocks, characters, strict=True)
        ]
    if any(scales) and not works([(0.75 if one else 1, native.KEPT) for one in scales]):
        scales = [False] * len(blocks)
    return list(zip(rolls, scales, strict=True))


def trials_for(
    blocks: list[Block], characters: list[Character], works: Test, gradient_count: int
) -> Iterator[tuple[str, Variations]]:
    """Those on which the reference itself stays finite. A range that the user gave is kept to."""
    free = [i for i, one in enumerate(characters) if one.is_real and not blocks[i].has_own_range]
    # A gradient from upstream only changes sign. Scaled, it would scale every error with it.
    own = [i for i in free if i < len(blocks) - gradient_count]
    if not own:
        return
    # Weights keep their size: if all inputs shrank, a dropped epsilon would shrink with them.
    leading = [i for i in own if blocks[i].spec.shape == blocks[own[0]].spec.shape]
    most = max(blocks[i].spec.elements for i in own)
    largest = [i for i in own if blocks[i].spec.elements == most]

    def changing(group: list[int], factor: float, signs: int) -> Variations:
        return [(factor, signs) if i in group else (1, native.KEPT) for i in range(len(blocks))]

    def names_of(group: list[int]) -> str:
        return (
            "all inputs"
            if len(group) == len(blocks) > 1
            else ", ".join(blocks[i].spec.name for i in group[:4])
        )

    def scaled_to(group: list[int], exponent: int) -> tuple[str, Variations]:
        power = exponent - round(math.log2(max(characters[i].peak for i in group)))
        return f"{names_of(group)} scaled by 2^{power}", changing(
            group, 2.0 ** max(-100, min(100, power)), native.KEPT
        )

    def signed(group: list[int], signs: int) -> tuple[str, Variations]:
        word = {native.POSITIVE: "positive", native.NEGATIVE: "negative"}.get(
            signs, "of both signs"
        )
        return f"{names_of(group)} made {word}", changing(group, 1, signs)

    # Each line is tried from the left until one works.
    options = []
    range_limit = min(DTYPES[blocks[i].spec.dtype].largest for i in leading)
    if range_limit > 1e30:
        options += [[scaled_to(leading, -10)], [scaled_to(leading, -20)]]
    elif DTYPES[blocks[leading[0]].spec.dtype].size == 2:
        options.append([scaled_to(leading, -7)])  # Squares of smaller float16 values underflow.
    if options:
        options.append([scaled_to(leading, 7), scaled_to(leading, 4)])
        options += [[scaled_to(largest, -7)]] if largest != leading else []
        options += [[scaled_to(leading[:1], -7)]] if len(leading) > 1 else []
    if any(characters[i].has_negatives for i in leading):
        options.append([signed(free, native.POSITIVE)])
    else:
        options.append([signed(free, native.MIXED), signed(leading, native.MIXED)])
    options.append([signed(leading, native.NEGATIVE)])
    for line in options:
        yield from next(([one] for one in line if works(one[1])), [])
