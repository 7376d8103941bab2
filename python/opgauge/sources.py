"""What a Python file tells by parsing alone."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

# These take torch's tensors too.
TORCH_LIBRARIES = frozenset({"torch", "torch_npu", "triton", "tilelang"})

ALIASES = {
    "add": ("vec_add", "vector_add", "vectoradd", "elementwise_add"),
    "matmul": ("mm", "gemm"),
    "conv2d": ("conv_2d",),
    "pool2d": ("max_pool2d", "avg_pool2d", "max_pool2d_with_indices"),
    "pool3d": ("max_pool3d", "avg_pool3d", "max_pool3d_with_indices"),
}
AFFIXES = re.compile(r"^(npu|op|aclnn|triton|tilelang|example)_|_(op|npu|aclnn|triton|tilelang)$")
LAUNCH_DECORATORS = re.compile(r"^(triton\.)?(jit|autotune|heuristics)\b|\b(prim_func|macro)\b")
ENTRY_NAMES = ("custom_kernel", "run", "forward", "kernel")
MOST_SOURCE_BYTES = 16 << 20


@dataclass(frozen=True)
class Target:
    """A file or a module, and the dotted name of a function in it, if one is given."""

    file: Path | None
    module: str
    function: str

    @staticmethod
    def parse(text: str) -> "Target":
        place, _, function = (text, "", "") if text.endswith(".py") else text.rpartition(":")
        if place.endswith(".py"):
            return Target(Path(place).absolute(), "", function)
        return Target(None, place, function)

    def imports_torch(self) -> bool:
        if self.file is None:
            return self.module.partition(".")[0] in TORCH_LIBRARIES
        return imports_torch(self.file)


def parse(file: Path) -> ast.Module:
    if file.stat().st_size > MOST_SOURCE_BYTES:
        raise ValueError(f"it is larger than {MOST_SOURCE_BYTES >> 20} MiB")
    return ast.parse(file.read_bytes(), str(file))


def imported_names(statement: ast.AST) -> list[str]:
    """The absolute dotted names that one statement imports."""
    if isinstance(statement, ast.Import):
        return [alias.name for alias in statement.names]
    if isinstance(statement, ast.ImportFrom) and statement.level == 0:
        return [f"{statement.module}.{alias.name}" for alias in statement.names]
    return []


def imported_packages(tree: ast.Module) -> set[str]:
    return {name.partition(".")[0] for node in ast.walk(tree) for name in imported_names(node)}


def imports_torch(file: Path) -> bool:
    try:
        return not TORCH_LIBRARIES.isdisjoint(imported_packages(parse(file)))
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return False  # Loading it will say what is wrong.


def import_root(file: Path, tree: ast.Module) -> Path:
    """The folder from which the file's own imports of its neighbours work."""
    folders = list(file.parents)
    depth = 0
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            depth = max(depth, node.level)
        # A tree need not have __init__.py at every level, but its files name its top.
        for top, _, rest in (name.partition(".") for name in imported_names(node)):
            for level, folder in enumerate(folders):
                inner = folder / rest.partition(".")[0]
                if (
                    rest
                    and folder.name == top
                    and (inner.is_dir() or inner.with_suffix(".py").exists())
                ):
                    depth = max(depth, level + 1)
    depth = min(depth, len(folders) - 1)
    while depth < len(folders) - 1 and (
        (folders[depth] / "__init__.py").exists()
        # A back end's folder called "triton" must not pass for the library.
        or (depth > 0 and folders[depth - 1].name in TORCH_LIBRARIES)
    ):
        depth += 1
    return folders[depth]


def operator_of(name: str) -> str:
    """The operator that a function or file of that name is taken to implement."""
    plain = AFFIXES.sub("", name.lower())
    return next((op for op, aliases in ALIASES.items() if plain in aliases), plain)


def callable_functions(tree: ast.Module) -> list[str]:
    """Its public functions that take something, less the kernels that need a launch grid."""
    return [
        node.name
        for node in tree.body
        if isinstance(node, ast.FunctionDef)
        and not node.name.startswith(("_", "test_", "get_"))
        and (node.args.args or node.args.posonlyargs or node.args.vararg)
        and not any(LAUNCH_DECORATORS.search(ast.unparse(one)) for one in node.decorator_list)
    ]
