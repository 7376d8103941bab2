"""Runs the program on the stand-in GPU of stand_in/machine.h."""

import ctypes
import subprocess
import sys
from pathlib import Path

import pytest

sys.path.append(str(Path(__file__).parents[1]))

from cli.conftest import PROGRAM, ROOT, Opgauge

STAND_IN = PROGRAM.parent / "tests/gpu/libstand_in.so"
ADDS = ROOT / "tests/gpu/adds.c"


def loads(library):
    try:
        return bool(ctypes.CDLL(library))
    except OSError:
        return False


without_a_driver = pytest.mark.skipif(
    loads("libcuda.so.1") or loads("libamdhip64.so") or Path("/opt/rocm").exists(),
    reason="a real driver is installed",
)


class OnStandIn(Opgauge):
    def __init__(self, folder, adds):
        super().__init__(folder)
        self.adds = adds
        self.env["LD_LIBRARY_PATH"] = str(STAND_IN.parent / "cuda")
        self.env["STAND_IN_LOG"] = str(folder / "calls")
        for library in ("CUBLAS", "CUDNN", "NVRTC"):
            self.env[f"OPGAUGE_{library}"] = str(STAND_IN)

    def race_styles(self, *styles, more=(), device="cuda", **options):
        """The adds of adds.c, each under its style's name."""
        return self.race_add(
            *(f"{style}={self.adds}" for style in styles),
            more=[
                *(f"--param={style}:style={style}" for style in styles),
                *(f"--device={device}", "--continue-on-error", *more),
            ],
            **options,
        )

    def calls(self):
        """Of each process, in order, with their details."""
        by_process = {}
        for line in (self.folder / "calls").read_text().splitlines():
            process, call = line.split(" ", 1)
            by_process.setdefault(process, []).append(call.strip())
        return list(by_process.values())


@pytest.fixture(scope="session")
def adds(tmp_path_factory):
    if not STAND_IN.exists():
        pytest.skip("the stand-in needs the headers in torch's and Triton's wheels")
    plugin = tmp_path_factory.mktemp("plugins") / "adds.so"
    include = f"-I{ROOT}/include"
    subprocess.run(["cc", "-shared", "-fPIC", include, ADDS, STAND_IN, "-o", plugin], check=True)
    return plugin


@pytest.fixture
def gpu(tmp_path, adds):
    return OnStandIn(tmp_path, adds)
