"""Runs a definition on trial, to learn its tensors and how it can be checked."""

import contextlib
from dataclasses import asdict, replace
from typing import Any

import numpy as np

from opgauge.arguments import positional_names
from opgauge.errors import InputError, describe
from opgauge.problems.reference import Reference, Run
from opgauge.problems.subjects import Subject
from opgauge.problems.supply import Block, Supply, require_memory
from opgauge.problems.tolerance import pieces
from opgauge.problems.trials import Character, Variations, rules_for, trials_for
from opgauge.tensors import (
    DTYPES,
    NUMPY,
    Spec,
    Tensor,
    framework_of,
    is_broadcast,
    is_float,
    overlap,
    span_of,
)
from opgauge.worker.roles import Role

BUILTIN_INPUTS = {"add": ["a", "b"], "matmul": ["a", "b", "bias"]}
POSITIVE_VALUES = (1 / 16, 1.0)


def open_definition(role: Role, question: dict[str, Any]) -> tuple[Supply, Reference | None]:
    if not role.reference:
        names = BUILTIN_INPUTS.get(question["op"], ["x", "weight", "bias"])
        return Supply(question, None, names, 0), None
    subject = Subject(role, question)
    reference = Reference(subject)
    names = [one for one in positional_names(reference.function) if one not in reference.keywords]
    required = [one for one in positional_names(reference.function, True) if one in names]
    return Supply(question, subject, names, len(required)), reference


def bad_values(tensors: list[Tensor], headroom: float = 1) -> int:
    """How many are not finite, or within `headroom` of overflowing."""
    count = 0
    for tensor in tensors:
        limit = DTYPES[(framework_of(tensor) or NUMPY).dtype_of(tensor)].largest / headroom
        count += sum(
            int((~(np.abs(one) <= min(limit, 1e308))).sum()) for _, [one] in pieces(tensor)
        )
    return count


def shapes_of(tensors: list[Tensor]) -> list[tuple[int, ...]]:
    return [tuple(one.shape) for one in tensors]


def difference(first: Tensor, second: Tensor) -> float:
    """The mean, relative to the values' size. NaNs are alike."""
    errors = sizes = 0.0
    for _, (one, other) in pieces(first, second):
        unlike = (one != other) & ~(np.isnan(one) & np.isnan(other))
        errors += float(
            np.nan_to_num(np.abs(one[unlike] - other[unlike]), nan=1e30, posinf=1e30).sum()
        )
        sizes += float(np.abs(one[np.isfinite(one)]).sum())
    return errors / max(sizes, 1e-300)


class Probe:
    def __init__(self, role: Role, question: dict[str, Any]) -> None:
        self.question = question
        self.supply, self.reference = open_definition(role, question)
        self.hint = self.reference.subject.size_hint() if self.reference else ""
        self.warnings = list(self.reference.subject.notes) if self.reference else []
        self.sizes_first()
        self.draw()

    def sizes_first(self) -> None:
        """A problem file may ask for more than there is, which is best known before it tries."""
        if self.supply.subject is None or self.supply.subject.framework is NUMPY:
            return
        import torch

        specs = []
        with contextlib.suppress(Exception), torch.device("meta"):
            specs = [one.spec for one in self.supply.wishes(0, "meta")[1]]
        require_memory(specs, self.question["memory_bytes"], self.hint)

    def draw(self) -> None:
        self.template, wishes = self.supply.wishes(0)
        if self.reference is not None:
            self.reference.template = self.template
            require_memory([one.spec for one in wishes], self.question["memory_bytes"], self.hint)
        self.blocks = self.supply.fill(wishes, 0)

    def answer(self) -> dict[str, Any]:
        found = self.examine_reference(self.reference) if self.reference else {}
        characters = [Character.of(block) for block in self.blocks]
        rules = rules_for(self.blocks, characters, self.works)
        if not any(map(any, rules)):
            self.warnings.append(
                "The inputs cannot vary, so a remembered result would go unnoticed."
            )
        is_gpu_mode = self.reference is not None and self.reference.subject.is_gpu_mode
        inputs = [
            {
                "spec": asdict(block.spec),
                "values": block.values,
                "rolls": rolls,
                "scales": scales,
                "writable": i in found.get("written", ())
                or one.is_buffer
                or (is_gpu_mode and one.is_zero),
            }
            for i, (block, one, (rolls, scales)) in enumerate(
                zip(self.blocks, characters, rules, strict=True)
            )
        ]
        specs = [block.spec for block in self.blocks]
        trials = trials_for(self.blocks, characters, self.works) if self.reference else ()
        return found | {
            "question": self.question,
            "inputs": inputs,
            "template": self.template,
            "float_values": self.supply.float_values,
            "is_given": self.supply.is_given,
            "trials": [{"name": name, "variations": changes} for name, changes in trials],
            "shape": ",".join("x".join(map(str, spec.shape)) or "1" for spec in specs[:8])
            + ",…" * (len(specs) > 8),
            "dtype": next((spec for spec in specs if is_float(spec.dtype)), specs[0]).dtype,
            "needs_torch": self.needs_torch(),
            "warnings": self.warnings,
        }

    def needs_torch(self) -> bool:
        reads_torch = any(
            one.get("file", "").endswith((".pt", ".pth")) for one in self.question["inputs"]
        )
        return reads_torch or (self.reference is not None and self.reference.framework is not NUMPY)

    def run(self, blocks: list[Block], **options: Any) -> Run:
        assert self.reference is not None
        return self.reference.run([one.view(self.reference.framework) for one in blocks], **options)

    def examine_reference(self, reference: Reference) -> dict[str, Any]:
        first = self.run(self.blocks)
        for tensor in first.returned:
            if (dtype := (framework_of(tensor) or NUMPY).dtype_of(tensor)) not in DTYPES:
                raise InputError(
                    f"the reference returns {dtype}, and opgauge takes {', '.join(DTYPES)}"
                )
        first = self.within_domain(first)
        originals = [one.view(reference.framework) for one in self.blocks]
        written = [
            i
            for i, pair in enumerate(zip(originals, first.inputs, strict=True))
            if difference(*pair) > 0
        ]
        outputs = self.outputs_of(first, written)
        self.unreturned = [one["replaces"] for one in outputs[len(first.returned) :]]
        specs = [one.spec for one in self.blocks] + [Spec.from_json(one["spec"]) for one in outputs]
        require_memory(specs, self.question["memory_bytes"], self.hint)
        results = self.results_of(first)
        self.usual_bad_values = bad_values(results, 4)
        self.shapes = shapes_of(results)
        self.require_repeatable(results, specs)
        if all(
            np.ptp(one) == 0 and one.size > 1 for tensor in results for _, [one] in pieces(tensor)
        ):
            self.warnings.append("The reference's output is flat, so the check proves little.")
        return {
            "outputs": outputs,
            "returned": len(first.returned),
            "unreturned": self.unreturned,
            "written": written,
            "has_views": any(self.is_view(one, first, written) for one in first.returned),
            **self.examine_float64(),
        }

    def require_repeatable(self, results: list[Tensor], specs: list[Spec]) -> None:
        again = self.results_of(self.run(self.blocks))
        # Atomic sums may well differ a little.
        slack = max(1e-4, 4 * max(DTYPES[one.dtype].roundoff for one in specs))
        if any(difference(*pair) > slack for pair in zip(results, again, strict=True)):
            raise InputError(
                "the reference gives other results for the same inputs each time, so nothing can "
                "be held to it"
            )
        if self.supply.subject is None and any(one.values for one in self.blocks):
            others = self.supply.fill(self.supply.wishes(1)[1], 1)
            if shapes_of(self.results_of(self.run(others))) != self.shapes:
                raise InputError(
                    "the reference returns other shapes for other values, and a race needs one"
                )

    def within_domain(self, run: Run) -> Run:
        """A logarithm or a root has no result for half of the usual values."""
        bad = bad_values(run.returned)
        if bad and any(
            one.values == self.supply.float_values and not one.has_own_range for one in self.blocks
        ):
            usual, self.supply.float_values = self.supply.float_values, POSITIVE_VALUES
            self.draw()
            positive = self.run(self.blocks)
            if bad_values(positive.returned) < bad:
                self.warnings.append(
                    "The inputs are positive, since the reference is not finite for negative ones."
                )
                return positive
            self.supply.float_values = usual
            self.draw()
        return run

    def results_of(self, run: Run) -> list[Tensor]:
        return run.returned + [run.inputs[i] for i in self.unreturned]

    def outputs_of(self, run: Run, written: list[int]) -> list[dict[str, Any]]:
        """What it returns, and then the inputs that it changed without returning them."""
        outputs: list[dict[str, Any]] = []
        for position, tensor in enumerate(run.returned):
            name = "out" if len(run.returned) == 1 else f"out{position}"
            spec = Spec.row_major(
                name, (framework_of(tensor) or NUMPY).dtype_of(tensor), tuple(tensor.shape)
            )
            taken = [one["replaces"] for one in outputs]
            replaces = next(
                (i for i in written if run.inputs[i] is tensor and i not in taken), None
            )
            outputs.append(
                {
                    "spec": asdict(
                        spec if replaces is None else replace(self.blocks[replaces].spec, name=name)
                    ),
                    "replaces": replaces,
                }
            )
        is_scratch = (
            bool(outputs) and self.reference is not None and self.reference.subject.is_gpu_mode
        )
        taken = [one["replaces"] for one in outputs]
        outputs += [
            {"spec": asdict(self.blocks[i].spec), "replaces": i}
            for i in written
            if i not in taken and not is_scratch
        ]
        if not outputs:
            raise InputError("the reference returns nothing, and changes no input")
        return outputs

    def is_view(self, tensor: Tensor, run: Run, written: list[int]) -> bool:
        framework = framework_of(tensor) or NUMPY
        spans = (
            span_of(framework_of(one) or NUMPY, one)
            for i, one in enumerate(run.inputs)
            if i not in written
        )
        return is_broadcast(framework, tensor) or any(
            overlap(span_of(framework, tensor), one) for one in spans
        )

    def examine_float64(self) -> dict[str, bool]:
        """Whether it runs in float64 at all, and whether it then keeps that precision."""
        try:
            wide = self.results_of(self.run(self.blocks, wide=True))
            nudged = self.results_of(
                self.run(
                    self.blocks,
                    wide=True,
                    noise=[2.0**-40 * is_float(one.spec.dtype) for one in self.blocks],
                )
            )
        except Exception as error:
            cause = describe(error).splitlines()[0]
            self.warnings.append(
                f"The reference is taken as exact in its own type: in float64 it {cause}."
            )
            return {"runs_wide": False, "is_wide": False}
        changes = [difference(*pair) for pair in zip(wide, nudged, strict=True)]
        return {"runs_wide": True, "is_wide": 2.0**-48 < max(changes) < 2.0**-34}

    def works(self, variations: Variations) -> bool:
        if self.reference is None:
            return True
        try:
            run = self.run(
                [
                    block.varied(*change)
                    for block, change in zip(self.blocks, variations, strict=True)
                ]
            )
        except Exception:
            return False
        results = self.results_of(run)
        return shapes_of(results) == self.shapes and bad_values(results, 4) <= self.usual_bad_values
