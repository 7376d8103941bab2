"""bench/gpu, from a bundle that has been moved."""

import os
import subprocess
import sys
import textwrap
import time
from importlib.util import find_spec
from pathlib import Path

import pytest
from cli.conftest import PROGRAM, ROOT, not_under_sanitizers
from conftest import STAND_IN, without_a_driver

pytestmark = not_under_sanitizers

SANITIZER = """\
    #!/bin/sh
    case $1 in
      --tool=racecheck) echo "========= RACECHECK SUMMARY: 1 hazard"; exit 3 ;;
      --tool=synccheck) echo "========= Error: Device not supported"; exit 3 ;;
      --tool=memcheck) shift 2; exec "$@" ;;
    esac
    """

# In the place of Triton, which takes no stand-in. Each call takes 0.4 ms.
PEERS = f"""\
    if __name__ == "__main__":
        raise SystemExit(print('{{"add": 0.4, "copy": 0.4}}'))
    import ctypes
    import torch

    def add(a, b, out):
        addresses = [ctypes.c_void_p(one) for one in (0, *(t.data_ptr() for t in (a, b, out)))]
        ctypes.CDLL("{STAND_IN}").stand_in_add(*addresses, ctypes.c_int64(out.numel()), 400)
    """


def make_bundle(folder):
    command = [ROOT / "bench/gpu", "--bundle", folder]
    env = os.environ | {"OPGAUGE_PROGRAM": str(PROGRAM)}
    return subprocess.run(command, env=env, capture_output=True, text=True, check=False)


@pytest.fixture(scope="module")
def bundle(tmp_path_factory, adds):
    folder = tmp_path_factory.mktemp("bundle")
    made = make_bundle(folder / "made")
    assert made.returncode == 0, made.stderr
    (folder / "made/bench/plugins/gpu_peers.py").write_text(textwrap.dedent(PEERS))
    return (folder / "made").rename(folder / "moved away")


def install_sanitizer(gpu, script):
    (gpu.folder / gpu.write("compute-sanitizer", script)).chmod(0o755)


def rehearse(gpu, bundle, *arguments, status):
    path = f"{gpu.folder}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        [bundle / "bench/gpu", "--rehearse", *arguments],
        cwd=gpu.folder,
        env=gpu.env | {"PATH": path},
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
    )
    assert done.returncode == status, done.stderr
    return done


def rows_of(gpu, done):
    """What was found and whether that meets the target, by title."""
    assert done.stdout == (gpu.folder / "gpu-report.md").read_text()
    assert done.stdout.startswith("# A rehearsal, whose figures mean nothing, on Stand-in 0\n")
    rows = [line[2:-2].split(" | ") for line in done.stdout.splitlines() if line.startswith("| ")]
    return {title: (found, outcome) for title, found, outcome in rows[2:]}


def test_every_stage_reports_what_it_found(gpu, bundle):
    install_sanitizer(gpu, SANITIZER)
    site = "import sys\nif 'serve_workers' in str(sys.orig_argv): import torch_npu"
    gpu.write("site/sitecustomize.py", site)
    gpu.env["PYTHONPATH"] = f"{ROOT}/tests/cli/scripted:{gpu.folder}/site"
    gpu.env["SCRIPTED_KIND"] = "cuda"
    rows = rows_of(gpu, rehearse(gpu, bundle, status=1))
    found = list(rows.values())
    assert found[0] == rows["memcheck"] == ("12 kernels on Stand-in 0, 0 wrong", "met")
    assert found[1:4] == [("right", "met")] * 3
    assert rows["racecheck"] == ("========= RACECHECK SUMMARY: 1 hazard", "MISSED")
    assert rows["synccheck"] == ("refuses this device", "not measured")
    assert rows["initcheck"] == ("said nothing", "MISSED")
    # The times are all scripted: the add moves more than the copy, and cuBLASLt takes 10 µs.
    assert rows["add 8x8 is within 2% of do_bench"] == ("400.0 µs against 400.0 µs", "met")
    assert [outcome for text, outcome in found if "GB/s" in text] == ["met", "MISSED"]
    assert "of 2 verdicts" in rows["identical code is called different at most 1 time in 100"][0]
    assert rows["tuned bfloat16 8x8x8 reaches 0.9 of cuBLASLt"][0].endswith("after 2 trials")
    assert found[-1] == ("0.03 over 1 of 1 sizes", "MISSED")


def test_a_kernel_that_writes_nothing_is_wrong(gpu, bundle):
    del gpu.env["OPGAUGE_NVRTC"]  # The stand-in launches a real cubin without running it.
    rows = rows_of(gpu, rehearse(gpu, bundle, "--stage", "check", status=1))
    found, outcome = rows["every instance against the reference"]
    assert found.endswith("12 kernels on Stand-in 0, 12 wrong")
    assert outcome == "MISSED"


def test_a_stage_is_stopped_when_its_time_is_up(gpu, bundle):
    install_sanitizer(gpu, "#!/bin/sh\nexec sleep 200")
    begun = time.monotonic()
    done = rehearse(gpu, bundle, "--stage", "sanitize", "--minutes=0.08", status=1)
    assert time.monotonic() - begun < 100
    assert set(rows_of(gpu, done).values()) == {("ran out of time", "not measured")}


@without_a_driver
def test_without_a_driver_there_is_no_report(gpu, bundle):
    del gpu.env["LD_LIBRARY_PATH"]
    assert "(libcuda.so.1) is not installed" in rehearse(gpu, bundle, status=2).stderr
    assert not (gpu.folder / "gpu-report.md").exists()


def test_a_bundle_replaces_nothing_else(tmp_path):
    (tmp_path / "build").mkdir()
    assert "is in the way" in make_bundle(tmp_path).stderr
    assert (tmp_path / "build").exists()


# Triton's interpreter accepts annotations that its compiler refuses.
COMPILE_PEER = """
import sys, triton
sys.modules["torch"] = sys  # Importing it takes seconds, and the kernel has no use for it.
import gpu_peers
types = dict.fromkeys("abc", "*fp32") | {"count": "i32", "block": "constexpr"}
source = triton.compiler.ASTSource(gpu_peers.add_kernel, types, {"block": gpu_peers.BLOCK})
target = triton.backends.compiler.GPUTarget("cuda", 90, 32)
print(triton.compile(source, target=target).asm["ptx"])
"""


@pytest.mark.skipif(not find_spec("triton"), reason="Triton is not installed")
def test_the_triton_peer_compiles_for_an_h100(tmp_path):
    env = os.environ | {"TRITON_CACHE_DIR": str(tmp_path), "TRITON_INTERPRET": "0"}
    command = [sys.executable, "-B", "-c", COMPILE_PEER]
    assert ".target sm_90" in subprocess.check_output(
        command, cwd=ROOT / "bench/plugins", env=env, text=True
    )
