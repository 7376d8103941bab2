"""Runs a definition on trial, to learn its tensors and how it can be checked."""

import contextlib
from dataclasses import asdict
from typing import Any

from opgauge.arguments import positional_names
from opgauge.errors import InputError, describe
from opgauge.problems.gradients import find_gradients
from opgauge.problems.outputs import has_views, outputs_of, written_inputs
from opgauge.problems.pieces import bad_values, difference, is_flat, shapes_of
from opgauge.problems.reference import Reference, Run
from opgauge.problems.subjects import Subject
from opgauge.problems.supply import Block, Supply, require_memory
from opgauge.problems.trials import Character, Variations, rules_for, trials_for
from opgauge.tensors import (
    DTYPES,
    NUMPY,
    Spec,
    Tensor,
    is_float,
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
    return Supply(question, subject, question.get("names", names), len(required)), reference


class Probe:
    def __init__(self, role: Role, question: dict[str, Any]) -> None:
        self.question = question
        self.supply, self.reference = open_definition(role, question)
        self.hint = self.reference.subject.size_hint() if self.reference else ""
        self.warnings = list(self.reference.subject.notes) if self.reference else []
        self.sizes_first()
        self.draw()
        self.input_count = len(self.blocks)
        if self.reference is not None and question["pass"] != "forward":
            gradients, self.supply.upstream = find_gradients(self.reference, self.blocks, question)
            self.reference.gradients = gradients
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
        # GPU MODE passes zeros, too, as a place for a result.
        takes_zeros = self.reference is not None and self.reference.subject.is_gpu_mode
        inputs = []
        for i, (block, character) in enumerate(zip(self.blocks, characters, strict=True)):
            is_place = character.is_buffer or (takes_zeros and character.is_zero)
            is_place |= (
                i >= self.input_count
            )  # Many a backward kernel reuses its gradient's memory.
            inputs.append(
                {
                    "spec": asdict(block.spec),
                    "values": block.values,
                    "rolls": rules[i][0],
                    "scales": rules[i][1],
                    "writable": is_place or i in found.get("written", ()),
                }
            )
        specs = [block.spec for block in self.blocks[: self.input_count]]
        shapes = ["x".join(map(str, spec.shape)) or "1" for spec in specs]
        upstream = len(self.supply.upstream)
        trials = trials_for(self.blocks, characters, self.works, upstream) if self.reference else ()
        if self.reference is not None and self.reference.gradients is not None:
            found["gradients"] = asdict(self.reference.gradients)
        if self.reference is not None and self.reference.subject.replay is not None:
            found["attributes"] = self.reference.subject.replay.attributes()
        return found | {
            "question": self.question,
            "inputs": inputs,
            "template": self.template,
            "float_values": self.supply.float_values,
            "is_given": self.supply.is_given,
            "trials": [{"name": name, "variations": changes} for name, changes in trials],
            "shape": ",".join(shapes if len(shapes) <= 8 else [*shapes[:8], "…"]),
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
        first = self.within_domain(self.run(self.blocks))
        written = written_inputs(first, self.blocks)
        names = reference.output_names(len(first.returned))
        outputs = outputs_of(first, names, self.blocks, written, reference.subject.is_gpu_mode)
        self.unreturned = [i for _, i in outputs[len(first.returned) :] if i is not None]
        specs = [one.spec for one in self.blocks] + [spec for spec, _ in outputs]
        require_memory(specs, self.question["memory_bytes"], self.hint)
        results = self.results_of(first)
        self.usual_bad_values = bad_values(results, 4)
        self.shapes = shapes_of(results)
        self.require_repeatable(results, specs)
        if all(map(is_flat, results)):
            self.warnings.append("The reference's output is flat, so the check proves little.")
        return {
            "outputs": [{"spec": asdict(spec), "replaces": i} for spec, i in outputs],
            "returned": len(first.returned),
            "unreturned": self.unreturned,
            "written": written,
            "has_views": has_views(first, written),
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

    def examine_float64(self) -> dict[str, bool]:
        """Whether it runs in float64 at all, and whether it then keeps that precision."""
        noise = [2.0**-40 * is_float(one.spec.dtype) for one in self.blocks]
        try:
            wide = self.results_of(self.run(self.blocks, wide=True))
            nudged = self.results_of(self.run(self.blocks, wide=True, noise=noise))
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
        varied = [one.varied(*change) for one, change in zip(self.blocks, variations, strict=True)]
        try:
            results = self.results_of(self.run(varied))
        except Exception:
            return False
        return shapes_of(results) == self.shapes and bad_values(results, 4) <= self.usual_bad_values
