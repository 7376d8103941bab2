"""seeds.py FOLDER: packs small captures for capture_fuzzer, and any public ones."""

import os
import random
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from captures import Capture, with_collective, with_mixed_kernel

LONGEST_FILE = 4096
BRUISED_COPIES = int(os.environ.get("OPGAUGE_FUZZ_COPIES", "4"))
lots = random.Random(0)


def bruised(data):
    """A whole capture runs slowly, so the fuzzer starts from ones with many bad fields each."""
    data = bytearray(data)
    for at in lots.sample(range(0, len(data), 2), len(data) // 100):
        size = min(lots.choice([2, 4, 8]), len(data) - at)
        data[at : at + size] = lots.choice([bytes(size), b"\xff" * size, lots.randbytes(size)])
    return data


def pack(capture, stem):
    files = [one for one in sorted(capture.rglob("*")) if one.is_file() and one.suffix != ".done"]
    for copy in range(2 + BRUISED_COPIES):
        packed = bytes([copy % 2])
        for file in files:
            data = file.read_bytes()[:LONGEST_FILE]
            is_binary = file.parent.name == "data" and "_dic" not in file.name
            packed += f"\n=={file.relative_to(capture)}\n".encode()
            packed += bruised(data) if is_binary and copy >= 2 else data
        Path(sys.argv[1], f"{stem}-{copy}").write_bytes(packed)


for chip in (0, 1, 4, 5, 7, 15):
    seed = with_mixed_kernel(with_collective(Capture(chip).operators(3)))
    seed.mark(60000, 50, 1)
    seed.mark(60001, 900, 1)
    with tempfile.TemporaryDirectory() as folder:
        pack(seed.save(Path(folder)), f"chip{chip}")
for public in Path(os.environ.get("OPGAUGE_TEST_DATA", "/nonexistent")).glob("ascend/*/*/PROF_*"):
    pack(public, public.parent.name)
