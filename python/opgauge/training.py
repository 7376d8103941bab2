"""Takes a function's gradients by autograd, for the reference and for implementations alike."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from opgauge.arguments import put_together
from opgauge.errors import WrongError
from opgauge.tensors import Tensor, leaves_of, torch_framework


@dataclass(frozen=True)
class Gradients:
    """Which a case has. Its inputs are the operator's, and then one for each of `seeded`."""

    with_results: bool  # The forward pass is timed too, and its results come first.
    input_count: int
    result_count: int
    seeded: list[int]  # The results that a gradient comes back through.
    inputs: list[int]
    parameters: list[str]  # Of a module.
    names: list[str]  # Of those inputs and parameters.

    @staticmethod
    def of(definition: dict[str, Any]) -> "Gradients | None":
        return Gradients(**definition["gradients"]) if "gradients" in definition else None

    def output_names(self) -> list[str]:
        results = result_names(self.result_count) if self.with_results else []
        return results + [f"grad_{name}" for name in self.names]


def result_names(count: int) -> list[str]:
    return ["out"] if count == 1 else [f"out{position}" for position in range(count)]


def trained_parameters(function: object) -> dict[str, Tensor]:
    named: Any = getattr(function, "named_parameters", dict)()
    return {name: one for name, one in dict(named).items() if one.requires_grad}


def parameters_for(function: object, names: list[str]) -> list[Tensor]:
    """By name, or else in order: a rewritten module often renames its parts."""
    own = trained_parameters(function) if names else {}
    if own.keys() >= set(names):
        return [own[name] for name in names]
    if len(own) == len(names):
        return list(own.values())
    raise WrongError(
        f"has the parameters {', '.join(own) or '(none)'}, and the reference {', '.join(names)}"
    )


class Step:
    """The passes of one function on one set of tensors. Gradients must be switched on."""

    def __init__(
        self,
        gradients: Gradients,
        function: Callable[..., Any],
        parameters: list[Tensor],
        template: str,
        tensors: Sequence[Tensor],
    ) -> None:
        self.gradients, self.function = gradients, function
        inputs = list(tensors[: gradients.input_count])
        for position in gradients.inputs:
            inputs[position] = inputs[position].detach().requires_grad_()
        self.arguments = put_together(template, inputs)
        self.sources = [inputs[position] for position in gradients.inputs] + parameters
        self.upstream = tensors[gradients.input_count :]
        self.grad = torch_framework().torch.autograd.grad

    def forward(self) -> None:
        self.results = leaves_of(self.function(*self.arguments))
        if len(self.results) != self.gradients.result_count:
            raise WrongError(
                f"returned {len(self.results)} tensors, expected {self.gradients.result_count}"
            )
        self.ends = [self.results[position] for position in self.gradients.seeded]
        if not all(getattr(one, "requires_grad", False) for one in self.ends):
            raise WrongError(
                "autograd cannot go back from its result: wrap the kernel in a "
                "torch.autograd.Function, or take the result's gradient as one more argument"
            )
        # A loss may have the shape () or (1,).
        self.seeds = [
            seed.reshape(end.shape) if seed.ndim != end.ndim and end.numel() == 1 else seed
            for seed, end in zip(self.upstream, self.ends, strict=True)
        ]

    def backward(self) -> Sequence[Tensor]:
        found: Sequence[Tensor] = self.grad(self.ends, self.sources, self.seeds, allow_unused=True)
        for name, gradient in zip(self.gradients.names, found, strict=True):
            if gradient is None:
                raise WrongError(f"gives no gradient for {name}; --no-grad {name} asks for none")
        return found

    def both(self) -> list[Tensor]:
        self.forward()
        found = self.backward()
        # Or their memory would still be held during the next call.
        results, self.results, self.ends = self.results, [], []
        return [*results, *found] if self.gradients.with_results else list(found)
