"""Checks and times everything that needs an NVIDIA GPU, and writes one report in Markdown."""

import argparse
import ctypes
import os
import sys
import tempfile
import time
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

from gpu_runs import Stage, StageError
from gpu_stages import STAGES
from runs import PROGRAM, print_header, print_row


def lend_missing_libraries(folder: Path) -> None:
    """A bundle's copies serve only where the machine has none, since Python would load them too."""
    for library in (PROGRAM.parent / "spare").glob("*"):
        try:
            ctypes.CDLL(library.name)
        except OSError:
            (folder / library.name).symlink_to(library)
    known = os.environ.get("LD_LIBRARY_PATH")
    os.environ["LD_LIBRARY_PATH"] = f"{known}:{folder}" if known else str(folder)


def render(stage: Stage, seconds: float) -> str:
    environment = stage.environment
    with redirect_stdout(StringIO()) as text:
        kind = "A rehearsal, whose figures mean nothing, on" if stage.is_rehearsal else "opgauge on"
        print(f"# {kind} {environment.get('device_name', 'a GPU')}\n")
        print_header(["what", "found", "target"])
        for row in stage.rows:
            print_row(" ".join(cell.split()).replace("|", "\\|") for cell in row)
        facts = [environment.get(key) for key in ("date", "cpu", "system", "source_compiler")]
        facts += sorted(set(environment.get("libraries", {}).values()))
        if stage.notes:
            print("", *sorted(stage.notes), sep="\n")
        print(f"\nIt took {seconds:.0f} s.", "; ".join(filter(None, facts)))
    return text.getvalue()


def run_stages(options: argparse.Namespace, stage: Stage) -> str:
    begun = time.monotonic()
    stage.deadline = end = begun + 60 * options.minutes
    stage.opgauge("tune", "add", "--shape=1", "--dry-run")  # Fails if there is no GPU.
    names = [name for name in STAGES if name in options.stage]
    report = ""
    for position, name in enumerate(names):
        print(f"{name}, at {time.monotonic() - begun:.0f} s", file=sys.stderr, flush=True)
        work, share = STAGES[name]
        shares_left = sum(STAGES[later][1] for later in names[position:])
        stage.deadline = time.monotonic() + (end - time.monotonic()) * share / shares_left
        try:
            work(stage)
        except StageError as error:
            stage.record(name, str(error), False)
        report = render(stage, time.monotonic() - begun)
        draft = options.output.with_name(options.output.name + ".part")
        draft.write_text(report, encoding="utf-8")
        draft.replace(options.output)
    return report


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench/gpu", description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("gpu-report.md"), help="the report")
    parser.add_argument("--minutes", type=float, default=7.7, help="for all stages together")
    parser.add_argument("--stage", nargs="+", choices=STAGES, default=list(STAGES))
    parser.add_argument("--rehearse", action="store_true", help="tiny sizes, for a stand-in")
    options = parser.parse_args()
    if options.output.is_dir() or not os.access(options.output.parent, os.W_OK):
        parser.error(f"cannot write to '{options.output}'")
    if not 0 < options.minutes <= 24 * 60:
        parser.error("--minutes takes a number above 0, up to a day's")
    stage = Stage(options.rehearse)
    with tempfile.TemporaryDirectory() as folder:
        # A cache of its own, so that no earlier winner counts.
        os.environ["OPGAUGE_CACHE_DIR"] = folder
        os.environ["OPGAUGE_PYTHON_PREFIXES"] = sys.prefix
        libraries = Path(folder, "libraries")
        libraries.mkdir()
        lend_missing_libraries(libraries)
        try:
            print(run_stages(options, stage), end="")
        except StageError as error:
            print(error, file=sys.stderr)
            return 2
    return 0 if all(row[2] in ("met", "") for row in stage.rows) else 1


if __name__ == "__main__":
    sys.exit(main())
