"""Imports the user's code."""

import ast
import importlib
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType
from typing import Any

from opgauge import sources
from opgauge.errors import InputError, RefusalError, UnsupportedError, suggestion
from opgauge.sources import Target


def load_module(target: Target, sizes: dict[str, Any] | None = None) -> ModuleType:
    """`sizes` replace the values that the file assigns to its globals."""
    # A stale .pyc would pass for an edit made within the same second.
    sys.dont_write_bytecode = True
    if target.file is None:
        sys.path.append(str(Path.cwd()))
        return importlib.import_module(target.module)
    file = target.file
    tree = sources.parse(file)
    root = sources.import_root(file, tree)
    if root == file.parent or sizes:
        return run_file(file, with_sizes(tree, sizes or {}))
    sys.path.insert(0, str(root))
    sys.path += [str(file.parent), str(Path.cwd())]
    name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
    module = importlib.import_module(name)
    if not file.samefile(module.__file__ or root):
        raise RefusalError(f"an installed {name}, at {module.__file__}, hides {file}")
    return module


def run_file(file: Path, tree: ast.Module) -> ModuleType:
    # A file called triton.py must not hide the library that it imports.
    name = file.stem
    hides = name in sys.modules or (name.isidentifier() and name in sources.imported_packages(tree))
    neighbours = (file.with_name(f"{library}.py") for library in sources.TORCH_LIBRARIES)
    shadows = hides or any(one.exists() and find_spec(one.stem) for one in neighbours)
    sys.path.insert(len(sys.path) if shadows else 0, str(file.parent))
    sys.path.append(str(Path.cwd()))
    module = ModuleType(f"{name}_of_opgauge" if hides or "." in name else name)
    module.__file__ = str(file)
    sys.modules[module.__name__] = module
    exec(compile(tree, str(file), "exec"), module.__dict__)
    return module


def with_sizes(tree: ast.Module, sizes: dict[str, Any]) -> ast.Module:
    """Each size takes effect where it is assigned, so that those made from it follow."""
    body: list[ast.stmt] = []
    assigned: list[str] = []
    for statement in tree.body:
        body.append(statement)
        if not isinstance(statement, ast.Assign | ast.AnnAssign):
            continue
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                assigned.append(node.id)
                if node.id in sizes:
                    body += ast.parse(f"{node.id} = {sizes[node.id]!r}").body
    for name in sizes.keys() - assigned:
        raise InputError(
            f"the file has no size '{name}'{suggestion(name, dict.fromkeys(assigned))}"
        )
    return ast.Module(body, [])


def find_function(module: ModuleType, name: str, op: str, first_choices: tuple[str, ...]) -> Any:
    """The one that is named, or else the one that the file evidently means."""
    file = Path(module.__file__ or "")
    defined = sources.callable_functions(sources.parse(file)) if file.suffix == ".py" else []
    if not name:
        like_op = [one for one in defined if sources.operator_of(one) == op.lower()]
        choices = [*first_choices, op, *like_op[:1], *sources.ENTRY_NAMES, file.stem]
        name = next((one for one in choices if is_entry(module, one, defined)), "")
    if not name and len(defined) != 1:
        raise RefusalError(
            f"has no function called {op}; name one, as in {file.name}:FUNCTION"
            + suggestion(op, defined)
        )
    found: Any = module
    for part in (name or defined[0]).split("."):
        if not hasattr(found, part):
            raise RefusalError(f"has no '{name}'{suggestion(name, defined)}")
        found = getattr(found, part)
    if not callable(found):
        raise RefusalError(f"has a '{name}' that is no function")
    return found


def function_named_for(module: ModuleType, name: str, op: str) -> str:
    """In a run of many operators, a function is raced only on the one that its name tells."""
    file = Path(module.__file__ or "")
    defined = sources.callable_functions(sources.parse(file)) if file.suffix == ".py" else []
    wanted = op.replace("::", "_")
    for one in [name] if name else [wanted, *defined]:
        is_there = bool(name) or is_entry(module, one, defined)
        if is_there and wanted in (one, sources.operator_of(one)):
            return one
    raise UnsupportedError(f"has no function called {wanted}")


def is_entry(module: ModuleType, name: str, defined: list[str]) -> bool:
    value = getattr(module, name, None)
    is_launched = type(value).__module__.startswith("triton")
    # What it merely imports from a library is a part, unless it defines nothing itself.
    is_own = getattr(value, "__module__", None) == module.__name__ or name in defined or not defined
    return callable(value) and not is_launched and is_own
