"""Runs clang-tidy on the given files, skipping those that passed before with the same content.

A file's key covers its preprocessed text with comments, its flags, the checks and the linter's
version, but not the checkout's place, so that a fresh clone finds the results too.

The static analyzer runs in its shallow mode, unless the first argument is --deep. That follows
calls further, and takes three times as long: over an hour for all files on two cores.
"""

import hashlib
import json
import os
import platform
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TIDY = "clang-tidy-22"
GCC_ONLY = {"-fno-schedule-insns"}
SHALLOW = ["-Xclang", "-analyzer-config", "-Xclang", "mode=shallow"]
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opgauge-tidy"


def recorded_commands() -> dict[Path, list[str]]:
    """The compiler and flags of each file that the build compiles, cross builds included."""
    commands: dict[Path, list[str]] = {}
    build = ROOT / "build"
    for folder in (build / "aarch64", build / "x86_64", build):
        database = folder / "compile_commands.json"
        for entry in json.loads(database.read_text()) if database.exists() else []:
            words = shlex.split(entry["command"])
            target = [] if folder == build else [f"--target={folder.name}-linux-gnu"]
            commands[Path(entry["file"])] = words[: words.index("-o")] + target
    return commands


def plugin_command(file: Path) -> list[str]:
    """For the examples and benchmarks, which opgauge compiles as it would a user's file."""
    language = ["cc"] if file.suffix == ".c" else ["c++", "-std=c++20"]
    return [*language, "-fopenmp-simd", f"-I{ROOT}/include"]


def passes(file: Path, command: list[str], version: str, depth: list[str]) -> bool:
    compiler, *flags = command
    gcc_flags = [flag for flag in flags if not flag.startswith("--target=")]
    text = subprocess.run(
        [compiler, *gcc_flags, "-E", "-C", "-dD", str(file)], capture_output=True, check=True
    ).stdout
    checks = [(folder / ".clang-tidy") for folder in file.parents if folder.is_relative_to(ROOT)]
    parts = [text, " ".join([version, *flags, *depth]).encode()]
    parts += [one.read_bytes() for one in checks if one.exists()]
    stamp = PASSED / hashlib.sha256(b"\0".join(parts).replace(bytes(ROOT), b"")).hexdigest()
    if stamp.exists():
        return True
    flags = [flag for flag in flags if flag not in GCC_ONLY] + depth
    done = subprocess.run(
        [TIDY, "--quiet", str(file), "--", *flags, "-Wno-unknown-warning-option", "-Wno-error"],
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"], text=True).splitlines()[0]
    version += platform.machine()
    commands = recorded_commands()
    depth = [] if sys.argv[1:2] == ["--deep"] else SHALLOW
    files = [Path(name).resolve() for name in sys.argv[1:] if name != "--deep"]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(
            pool.map(
                lambda one: passes(one, commands.get(one, plugin_command(one)), version, depth),
                files,
            )
        )
    print(f"clang-tidy: {sum(results)} of {len(files)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
