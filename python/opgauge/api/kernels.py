"""Runs any implementation of a built-in operator on torch's tensors, in this process."""

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import torch

from opgauge.api import program
from opgauge.api.plugins import Plugin
from opgauge.api.words import Place, Shape, dtype_text, option_words, shape_texts
from opgauge.backends import definitions
from opgauge.backends.routes import Problem
from opgauge.loading import find_function, load_module
from opgauge.problems.subjects import as_function
from opgauge.sources import Target
from opgauge.tensors import NUMPY, Spec, Tensor, leaves_of, torch_framework
from opgauge.worker.binding import bind

Json = dict[str, Any]

# Given the inputs and new outputs, it returns the results; none if it has filled those.
Runner = Callable[[Sequence[Tensor], Sequence[Tensor]], Any]


def as_arrays(tensors: Sequence[Tensor], specs: Sequence[Spec]) -> list[Tensor]:
    def array(tensor: Tensor, spec: Spec) -> Tensor:
        memory = tensor.detach().as_strided((spec.elements,), (1,)).view(torch.uint8).numpy()
        return NUMPY.view(memory, 0, spec)

    return [array(*pair) for pair in zip(tensors, specs, strict=True)]


class Kernel:
    """One implementation for one shape, with no gradient. It takes the operator's inputs in their
    order, and gives new tensors. An input that lies otherwise in memory is copied first."""

    def __init__(self, resolved: Json) -> None:
        self.resolved = resolved
        self.inputs = [Spec.from_json(one) for one in resolved["inputs"]]
        self.outputs = [Spec.from_json(one) for one in resolved["outputs"]]
        self.device = torch.empty(0, device=resolved["device"].replace("hip", "cuda")).device
        self.alignment = 64 if self.device.type == "cpu" else 256
        dtype_named = torch_framework().dtype_named
        self.dtypes = {spec.dtype: dtype_named(spec.dtype) for spec in self.inputs + self.outputs}
        self.copies = 0
        self.run = self.make_runner()

    def __repr__(self) -> str:
        return "<Kernel {op} {shape} {dtype}: {impl}>".format(**self.resolved)

    def __call__(self, *inputs: Tensor) -> Any:
        if len(inputs) != len(self.inputs):
            names = ", ".join(spec.name for spec in self.inputs)
            raise TypeError(f"{self!r} takes {names}, and got {len(inputs)} tensors")
        outputs = [self.empty(spec) for spec in self.outputs]
        laid_out = [self.laid_out(*pair) for pair in zip(inputs, self.inputs, strict=True)]
        results = leaves_of(self.run(laid_out, outputs)) or outputs
        return results[0] if len(results) == 1 else tuple(results)

    def empty(self, spec: Spec) -> Tensor:
        dtype = self.dtypes[spec.dtype]
        return torch.empty_strided(spec.shape, spec.strides, dtype=dtype, device=self.device)

    def laid_out(self, tensor: Tensor, spec: Spec) -> Tensor:
        wanted = (spec.shape, self.dtypes[spec.dtype], self.device)
        if (given := (tuple(tensor.shape), tensor.dtype, tensor.device)) != wanted:
            raise ValueError(f"{self!r}: {spec.name} must be {wanted}, and is {given}")
        steps = zip(spec.shape, spec.strides, tensor.stride(), strict=True)
        if tensor.data_ptr() % self.alignment == 0 and all(n == 1 or a == b for n, a, b in steps):
            return tensor
        self.copies += 1
        return self.empty(spec).copy_(tensor.detach())

    def make_runner(self) -> Runner:
        resolved = self.resolved
        if resolved["library"]:
            return Plugin(resolved, self.inputs, self.outputs)
        if resolved["impl"].lower() in ("torch", "torch-compile"):
            function = definitions.function_for(resolved["op"], resolved["attributes"])
            if resolved["impl"].lower() != "torch":
                function = torch.compile(function, fullgraph=True, dynamic=False)
            return lambda inputs, _: function(*inputs)
        if resolved["impl"].lower() == "numpy":
            return self.on_arrays(self.numpy_backend)
        target = Target.parse(resolved["impl"])
        module = load_module(target)
        found = find_function(module, target.function, resolved["op"], ())
        own = self.own_function(as_function(found, lambda model: model()))
        takes_torch = target.imports_torch() or Target.parse(module.__file__ or ":").imports_torch()
        return own if takes_torch else self.on_arrays(own)

    def numpy_backend(self, inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> Any:
        from opgauge.backends import numpy_ops

        problem = Problem.of(self.resolved | {"memo": ""}, NUMPY, list(inputs), list(outputs))
        return numpy_ops.prepare(problem).run(*inputs)

    def own_function(self, function: Callable[..., Any]) -> Runner:
        def binding_for(outputs: Sequence[Tensor]) -> Any:
            return bind(function, self.resolved, True, len(self.inputs), list(outputs), [])

        usual = binding_for([None] * len(self.outputs))

        def run(inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> Any:
            binding = binding_for(outputs) if usual.takes_outputs else usual
            return function(*inputs, *binding.trailing, **binding.keywords)

        return run

    def on_arrays(self, runner: Runner) -> Runner:
        def run(inputs: Sequence[Tensor], outputs: Sequence[Tensor]) -> None:
            places = as_arrays(outputs, self.outputs)
            results = leaves_of(runner(as_arrays(inputs, self.inputs), places))
            for place, result in zip(places, results, strict=False):
                NUMPY.copy(place, result)

        return run


def kernel(
    op: str,
    shape: Shape,
    impl: Place = "native",
    *,
    dtype: Any = "float32",
    params: Mapping[str, Any] | None = None,
    **options: Any,
) -> Kernel:
    """By default it has torch's number of threads, and `native` has what `tune` stored."""
    options = {"threads": torch.get_num_threads(), "python": sys.executable, **options} | {
        "shape": shape_texts(shape),
        "dtype": dtype_text(dtype),
        "impl": f"it={impl}",
        "param": [f"it:{name}={value}" for name, value in (params or {}).items()],
    }
    return Kernel(json.loads(program.run(["resolve", op, *option_words(options)])[0]))
