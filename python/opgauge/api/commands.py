"""One function for each command. Any other keyword is the command's option of that name."""

import json
import sys
import tempfile
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from opgauge.api import program
from opgauge.api.program import Progress
from opgauge.api.results import Comparison, Result
from opgauge.api.words import (
    Implementation,
    Implementations,
    Luggage,
    Place,
    Shape,
    dtype_text,
    listed,
    option_words,
    path_word,
    shape_texts,
)

Keywords = Mapping[str, Any]


def run(words: list[str], options: Keywords, progress: Progress | None = None) -> tuple[str, bool]:
    for name in options.keys() & {"format", "output", "template"}:
        raise TypeError(f"there is no keyword '{name}'; a result has render() and save()")
    return program.run([*words, *option_words(options), "--format=json"], progress)


def pairs(keywords: Keywords | None) -> list[str]:
    return [f"{name}={value}" for name, value in (keywords or {}).items()]


def run_on_kernels(words: list[str], given: Keywords, folder: Path) -> tuple[str, bool]:
    """For compare and tune, whose callables and tensors go by way of the folder."""
    options = dict(given)
    progress = options.pop("progress", None)
    luggage = Luggage(folder, listed(options.pop("inputs", None)))
    reference = options.pop("reference", None)
    args, params = options.pop("args", None), options.pop("params", None) or {}
    options = {"python": sys.executable, "device": luggage.device(), **options} | {
        "shape": shape_texts(options.get("shape")),
        "dtype": [dtype_text(one) for one in listed(options.get("dtype"))],
        "impl": luggage.implementation_texts(options.get("impl")),
        "reference": None if reference is None else luggage.target(reference),
        "input": [luggage.input_text(one) for one in luggage.inputs],
        "arg": pairs(args),
        "param": [f"{label}:{pair}" for label, own in params.items() for pair in pairs(own)],
        "no_template": True,
    }
    return run(words, options, progress)


def compare(
    op: str | Sequence[str] | None = None,
    *,
    shape: Shape | Sequence[Shape] | None = None,
    dtype: Any = None,
    impl: Implementations | None = None,
    reference: Implementation | None = None,
    inputs: Sequence[Any] = (),
    args: Keywords | None = None,
    params: Mapping[str, Keywords] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Comparison:
    """Checks implementations of an operator and races them. The first is the baseline."""
    given = {"shape": shape, "dtype": dtype, "impl": impl, "reference": reference}
    given |= {"inputs": inputs, "args": args, "params": params, "progress": progress, **options}
    names = listed(op)
    if not names and callable(reference):
        from opgauge.api.callables import label_of

        names = [label_of(reference)]
    with tempfile.TemporaryDirectory(prefix="opgauge-") as folder:
        document, ok = run_on_kernels(["compare", *names, "--no-serve"], given, Path(folder))
    return Comparison(document, ok, options.get("config"), partial(compare, op=op, **given))


def tune(
    op: str | None = None,
    *,
    shape: Shape | Sequence[Shape] | None = None,
    dtype: Any = None,
    impl: Implementation | None = None,
    space: Place | Mapping[str, Sequence[Any]] | None = None,
    restrictions: Sequence[str] = (),
    budget: int | str | None = None,
    **options: Any,
) -> Result:
    """Searches for the best parameters. `space` is a file, or each parameter's values."""
    with tempfile.TemporaryDirectory(prefix="opgauge-") as folder:
        if isinstance(space, Mapping):
            values = {name: list(choices) for name, choices in space.items()}
            space = Path(folder) / "space.yaml"
            space.write_text(json.dumps({"parameters": values, "restrictions": list(restrictions)}))
        elif restrictions:
            raise TypeError("restrictions go with a space that is a dictionary")
        given = {"shape": shape, "dtype": dtype, "impl": impl, "space": space, "budget": budget}
        answer = run_on_kernels(["tune", *listed(op)], given | options, Path(folder))
    return Result(*answer, options.get("config"))


def analyze(path: Place, **options: Any) -> Result:
    """Says where a profile's time goes, and what to fix first."""
    return Result(*run(["analyze", path_word(path)], {"timeline": True, **options}))


def diff(before: Place, after: Place, **options: Any) -> Result:
    """Shows what got slower or faster between two profiles."""
    return Result(*run(["diff", path_word(before), path_word(after)], options))


def tensile(*words: Place, **options: Any) -> Result:
    """Takes a settings file, `from_=LOG`, or "results" or "check" and then their files."""
    return Result(*run(["tensile", *map(path_word, words)], options))


def history(op: str | None = None, **options: Any) -> Result:
    """Past runs; with an operator, its times too."""
    words = ["history", *listed(op), *option_words(options)]
    return Result(*run(words, {}), options.get("config"), words)


def merge(*shards: Place, **options: Any) -> Result:
    """Joins the results of `shard="I/N"`, saved as JSON."""
    return saved_result(*run(["merge", *map(path_word, shards), "--no-template"], options))


def load(saved: Place | int) -> Result:
    """A result's JSON file, or a run of the history by its id."""
    word = f"--run={saved}" if isinstance(saved, int) else path_word(saved)
    return saved_result(run(["report", word, "--no-template", "--no-charts"], {})[0], None)


def saved_result(document: str, ok: bool | None) -> Result:
    is_comparison = json.loads(document)["schema"] == "opgauge.compare/1"
    return (Comparison if is_comparison else Result)(document, ok)
