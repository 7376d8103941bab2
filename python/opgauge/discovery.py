"""Finds the operators in a back end's files, without importing any."""

import ast
import re
import sys
from dataclasses import asdict, dataclass, field
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from opgauge import sources

NOT_OPERATORS = re.compile(r"utils?|common|helpers?|conftest|setup|test_.*|.*_test|_(?!_init__).*")
PADDING = re.compile(r"^(fused|fast|custom)_|_(impl|kernel|wrapper|forward|fn)$")
EXPORTED_VALUE = re.compile(
    r"\w[\w.]*\.apply$|torch\.ops\.|(functools\.)?partial\(|torch\.compile\("
)


@dataclass
class Function:
    op: str
    name: str
    target: str
    obstacle: str
    only_for: dict[str, str] = field(default_factory=dict)


def discover(files: list[str]) -> dict[str, Any]:
    functions: list[Function] = []
    problems = []
    # A package's own file comes last, as it mostly repeats the others' names.
    for file in sorted(files, key=lambda name: name.endswith("__init__.py")):
        if NOT_OPERATORS.fullmatch(Path(file).stem):
            continue
        try:
            found = functions_in(file)
        except (OSError, SyntaxError, ValueError, RecursionError, MemoryError) as error:
            line = f", line {error.lineno}" if isinstance(error, SyntaxError) else ""
            problems.append(f"{file}{line}: {getattr(error, 'msg', error)}")
            continue
        known = {one.name for one in functions} if file.endswith("__init__.py") else set()
        functions += [one for one in found if one.name not in known]
    return {"functions": [asdict(one) for one in functions], "problems": problems}


def functions_in(file: str) -> list[Function]:
    path = Path(file).absolute()
    tree = sources.parse(path)
    own_op = sources.operator_of(path.stem)
    defined = sources.callable_functions(tree)
    names = defined + exported_names(tree, defined, own_op, path.stem == "__init__")
    ops = {name: sources.operator_of(name) for name in names}
    for name in autograd_classes(tree):
        op = sources.operator_of(snake_case(name.removesuffix("Function")))
        if op not in ops.values():
            ops[f"{name}.apply"] = op
    # A file such as add_op.py may call its function anything.
    entries = [name for name in ops if name in sources.ENTRY_NAMES]
    if len(ops) == 1 and own_op in sources.ALIASES and ops[next(iter(ops))] not in sources.ALIASES:
        entries = list(ops)
    if own_op not in ops.values():
        entries += [name for name in names if PADDING.sub("", ops[name]) == own_op]
        ops.update(dict.fromkeys(entries[:1], own_op))
    obstacle = find_obstacle(path, tree)
    return [
        Function(op, name, f"{file}:{name}", obstacle, pooling_kind(f"{name} {path.stem}", op))
        for name, op in ops.items()
    ]


def exported_names(
    tree: ast.Module, defined: list[str], own_op: str, is_package: bool
) -> list[str]:
    """Those that are assigned or imported, and not defined."""
    listed: list[str] = []
    values: dict[str, bool] = {}
    for node in tree.body:
        if isinstance(node, ast.ImportFrom):
            values.update(
                (one.asname or one.name, is_package and node.level > 0) for one in node.names
            )
        elif isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
            text = ast.unparse(node.value)
            values[node.targets[0].id] = text in defined or bool(EXPORTED_VALUE.match(text))
            if node.targets[0].id == "__all__":
                listed = re.findall(r"\w+", text)
    has_own = any(sources.operator_of(name) == own_op for name in defined)
    return [
        name
        for name, is_function in values.items()
        if name[0].islower()
        and name not in defined
        and not NOT_OPERATORS.fullmatch(name)
        and (is_function or name in listed or (sources.operator_of(name) == own_op and not has_own))
    ]


def autograd_classes(tree: ast.Module) -> list[str]:
    return [
        node.name
        for node in tree.body
        if isinstance(node, ast.ClassDef)
        and not node.name.startswith("_")
        and any(ast.unparse(base).endswith("Function") for base in node.bases)
    ]


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def pooling_kind(names: str, op: str) -> dict[str, str]:
    kind = re.search(r"(max|avg)_pool", names)
    if kind is None or not op.startswith("pool"):
        return {}
    return {"reduce": kind[1], "index": "plane" if "with_indices" in names else "none"}


def find_obstacle(file: Path, tree: ast.Module) -> str:
    """The libraries that it always imports, and that are not installed."""
    needed = {name.partition(".")[0] for node in tree.body for name in sources.imported_names(node)}
    nearby = [str(sources.import_root(file, tree)), str(file.parent), str(Path.cwd())]
    missing = sorted(
        name
        for name in needed
        if name not in sys.modules
        and find_spec(name) is None
        and (name in sources.TORCH_LIBRARIES or PathFinder.find_spec(name, nearby) is None)
    )
    return f"needs {' and '.join(missing)}, which {sys.executable} lacks" if missing else ""
