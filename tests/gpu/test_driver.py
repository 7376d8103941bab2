"""Finding a driver, and what happens when it fails."""

import pytest
from cli.conftest import Opgauge, statuses
from conftest import STAND_IN, without_a_driver


def refusal(opgauge, device, *more, **env):
    done = opgauge.run("compare", "add", f"--device={device}", *more, env=env, status=2)
    assert done.stdout == ""
    [line] = done.stderr.splitlines()
    return line


@without_a_driver
def test_a_missing_driver_is_one_line_and_needs_no_python(tmp_path):
    bare = Opgauge(tmp_path)
    bare.env |= {"VIRTUAL_ENV": "", "CONDA_PREFIX": "", "PATH": ""}
    missing = "opgauge: --device cuda: NVIDIA's CUDA driver (libcuda.so.1) is not installed"
    assert refusal(bare, "cuda") == missing
    assert refusal(bare, "cuda", "--impl=torch", "--python=/bin/false") == missing
    assert bare.run("tune", "matmul", "--device=cuda", status=2).stderr.strip() == missing
    assert refusal(bare, "rocm").endswith("AMD's HIP runtime (libamdhip64.so) is not installed")


def test_a_driver_without_that_gpu(gpu):
    assert refusal(gpu, "cuda", "--impl=native", STAND_IN_FAIL="cuInit=100").endswith(
        "(libcuda.so.1) finds no GPU: cuInit gave CUDA_ERROR_NO_DEVICE (no device)"
    )
    assert refusal(gpu, "cuda:2", "--impl=native").endswith("finds 2 GPUs, numbered from 0")


@pytest.mark.parametrize("function", ["cuDevicePrimaryCtxRetain", "cuStreamCreate"])
def test_a_busy_gpu_is_tried_again(gpu, function):
    gpu.write("opgauge.yaml", "error_handling: {max_retries: 1, retry_delay: 0}")
    env = {"STAND_IN_FAIL": f"{function}=46", "STAND_IN_FAIL_ONCE": gpu.write("token", "")}
    gpu.run(
        "compare",
        "add",
        "--shape=8",
        "--device=cuda",
        f"--impl={gpu.adds}",
        "--max-time=0.01",
        env=env,
    )
    assert not (gpu.folder / "token").exists()


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        ("cuMemAlloc_v2=2", "on the GPU: cuMemAlloc_v2 gave CUDA_ERROR_OUT_OF_MEMORY (out of"),
        ("cuMemcpyDtoH_v2=999", "cuMemcpyDtoH_v2 gave 999 (an unknown error)"),
        ("cuEventRecord=700", "cuEventRecord gave CUDA_ERROR_ILLEGAL_ADDRESS"),
    ],
)
def test_a_failing_call_is_named(gpu, failure, message):
    result = gpu.race_styles("plain", env={"STAND_IN_FAIL": failure}, status=1)["plain"]
    assert result["status"] == "failed"
    assert message in result["message"]


def test_a_faulty_kernel_harms_no_other(gpu):
    styles = ["faults", "reads_on_host", "idles", "overruns", "spoils", "plain"]
    found = statuses(gpu.race_styles(*styles, status=1))
    assert found["faults"].startswith("failed: cuEventSynchronize gave CUDA_ERROR_ILLEGAL_ADDRESS")
    assert found["reads_on_host"].startswith("crashed: was killed by SIGSEGV")
    assert found["idles"].startswith("wrong: 100 of 100 elements of c were never written")
    assert found["overruns"].startswith("wrong: wrote past the end of c")
    assert found["spoils"] == "wrong: changed its input a"
    assert found["plain"] == "ok"


def test_a_plugin_runs_only_on_its_own_kind_of_device(gpu):
    sources = [gpu.add_kernel("cpu.c"), gpu.write("amd.hip", ""), "openblas"]
    assert statuses(gpu.race_add(*sources, more=["--device=cuda"])) == {
        "cpu.c": "unsupported: runs only with --device cpu, unless it defines OPGAUGE_GPU",
        "amd.hip": "unsupported: is written for HIP, which Stand-in 0 does not run",
        "openblas": "unsupported: runs only with --device cpu",
    }
    assert statuses(gpu.race_add(f"gpu={gpu.adds}", "cublas", gpu.write("k.cu", ""))) == {
        "gpu": "unsupported: runs only with --device cuda or hip",
        "cublas": "unsupported: runs only with --device cuda",
        "k.cu": "unsupported: runs only with --device cuda",
    }


@pytest.mark.parametrize("device", ["hip:1", pytest.param("cuda:1", marks=without_a_driver)])
def test_hip(gpu, device):
    gpu.env["LD_LIBRARY_PATH"] = str(STAND_IN.parent / "hip")
    gpu.write("opgauge.yaml", "advanced: {pin_memory: true}")
    more = ["--impl=native", "--cache-state=cold"]
    results = gpu.race_styles("plain", "side_awaited", device=device, more=more, status=1)
    assert results["plain"]["time_ms"] == pytest.approx(0.4, rel=1e-3), "by the scripted events"
    assert "work is left to another stream" in results["side_awaited"]["message"]
    assert results["native"]["message"] == "is written for CUDA, which Stand-in 1 does not run"
    calls = {call for process in gpu.calls() for call in process}
    assert {"hipInit", "hipSetDevice 1"} <= calls
    assert not calls & {"cuInit", "cuCtxResetPersistingL2Cache"}
