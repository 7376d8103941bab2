"""seeds.py FOLDER: packs small captures for capture_fuzzer, and any public ones."""

import os
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from captures import Capture, with_collective, with_mixed_kernel

LONGEST_FILE = 4096


def pack(capture, stem):
    files = [one for one in sorted(capture.rglob("*")) if one.is_file() and one.suffix != ".done"]
    entries = [
        f"\n=={one.relative_to(capture)}\n".encode() + one.read_bytes()[:LONGEST_FILE]
        for one in files
    ]
    for mode in "01":
        Path(sys.argv[1], f"{stem}-{mode}").write_bytes(mode.encode() + b"".join(entries))


for chip in (0, 1, 4, 5, 7, 15):
    seed = with_mixed_kernel(with_collective(Capture(chip).operators(3)))
    seed.mark(60000, 50, 1)
    seed.mark(60001, 900, 1)
    with tempfile.TemporaryDirectory() as folder:
        pack(seed.save(Path(folder)), f"chip{chip}")
for public in Path(os.environ.get("OPGAUGE_TEST_DATA", "/nonexistent")).glob("ascend/*/*/PROF_*"):
    pack(public, public.parent.name)
