"""Reads an operator's outputs off one run of its reference."""

from dataclasses import replace

from opgauge.errors import InputError
from opgauge.problems.pieces import difference
from opgauge.problems.reference import Run
from opgauge.problems.supply import Block
from opgauge.tensors import NUMPY, Spec, framework_of, is_broadcast, overlap, span_of

# Its spec, and the input whose place it takes, if any.
Output = tuple[Spec, int | None]


def written_inputs(run: Run, blocks: list[Block]) -> list[int]:
    return [i for i, block in enumerate(blocks) if difference(block.view(), run.inputs[i]) > 0]


def outputs_of(
    run: Run, names: list[str], blocks: list[Block], written: list[int], has_scratch: bool
) -> list[Output]:
    """What it returns, and then the inputs that it changed, unless those are only scratch."""
    outputs: list[Output] = []
    left = list(written)
    for name, tensor in zip(names, run.returned, strict=True):
        replaced = next((i for i in left if run.inputs[i] is tensor), None)
        if replaced is None:
            dtype = (framework_of(tensor) or NUMPY).dtype_of(tensor)
            outputs.append((Spec.row_major(name, dtype, tuple(tensor.shape)), None))
        else:
            left.remove(replaced)
            outputs.append((replace(blocks[replaced].spec, name=name), replaced))
    if not (outputs and has_scratch):
        outputs += [(blocks[i].spec, i) for i in left]
    if not outputs:
        raise InputError("the reference returns nothing, and changes no input")
    return outputs


def has_views(run: Run, written: list[int]) -> bool:
    """Whether a result is a broadcast, or lies in an input that stays as it was."""
    kept = [one for i, one in enumerate(run.inputs) if i not in written]
    spans = [span_of(framework_of(one) or NUMPY, one) for one in kept]
    for tensor in run.returned:
        framework = framework_of(tensor) or NUMPY
        own = span_of(framework, tensor)
        if is_broadcast(framework, tensor) or any(overlap(own, span) for span in spans):
            return True
    return False
