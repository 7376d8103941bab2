"""Learns from one run of the reference which gradients it has."""

from typing import Any

from opgauge.arguments import put_together
from opgauge.errors import InputError, suggestion
from opgauge.problems.reference import Reference
from opgauge.problems.supply import Block
from opgauge.tensors import NUMPY, Spec, is_float, leaves_of, torch_framework
from opgauge.training import Gradients, result_names, trained_parameters


def find_gradients(
    reference: Reference, blocks: list[Block], question: dict[str, Any]
) -> tuple[Gradients, list[Spec]]:
    """Also gives the tensors that come back through its results."""
    if reference.framework is NUMPY:
        raise InputError("a backward pass needs a reference that is written with torch")
    framework = torch_framework()
    device = reference.device_for(wide=False)
    inputs = [one.view(framework).to(device, copy=True) for one in blocks]
    parameters = trained_parameters(reference.function)
    names = [one.spec.name for one in blocks]
    frozen = frozen_names(question["no_gradient"], names, list(parameters))
    positions = [
        i for i, one in enumerate(blocks) if is_float(one.spec.dtype) and names[i] not in frozen
    ]
    sources = {names[i]: inputs[i].requires_grad_() for i in positions}
    sources |= {name: one for name, one in parameters.items() if name not in frozen}

    with framework.torch.enable_grad(), reference.subject.redirected(device):
        arguments = put_together(reference.template, inputs)
        results = leaves_of(reference.function(*arguments, **reference.keywords))
        seeded = [i for i, one in enumerate(results) if getattr(one, "requires_grad", False)]
        if not (seeded and sources):
            raise InputError(
                "no result of the reference has a gradient, so it has no backward pass"
            )
        ends = [results[i] for i in seeded]
        seeds = [framework.torch.ones_like(one) for one in ends]
        found = framework.torch.autograd.grad(ends, [*sources.values()], seeds, allow_unused=True)
    reached = [name for name, one in zip(sources, found, strict=True) if one is not None]

    gradients = Gradients(
        with_results=question["pass"] == "both",
        input_count=len(blocks),
        result_count=len(results),
        seeded=seeded,
        inputs=[i for i in positions if names[i] in reached],
        parameters=[name for name in parameters if name in reached],
        names=reached,
    )
    titles = result_names(len(results))
    return gradients, [
        Spec.row_major(f"grad_{titles[i]}", framework.dtype_of(one), tuple(one.shape))
        for i, one in zip(seeded, ends, strict=True)
    ]


def frozen_names(given: list[str], inputs: list[str], parameters: list[str]) -> set[str]:
    """An input may also be given by its position."""
    known = {str(i): name for i, name in enumerate(inputs)}
    known |= {name: name for name in inputs + parameters}
    for name in given:
        if name not in known:
            raise InputError(
                f"--no-grad: no input is '{name}'{suggestion(name, inputs + parameters)}"
            )
    return {known[name] for name in given}
