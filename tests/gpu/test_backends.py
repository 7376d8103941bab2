"""The built-in back ends, users' sources and torch on the stand-in GPU, and tuning them."""

import json
import shutil

import pytest
from cli.conftest import ROOT, functions, needs_python, not_under_sanitizers, statuses
from conftest import STAND_IN

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")


def outcomes(gpu, impl, op, shapes, *more):
    arguments = [op, *(f"--shape={shape}" for shape in shapes), *more]
    report = gpu.compare(*arguments, f"--impl={impl}", "--device=cuda")
    return [statuses({impl: case["results"][0]})[impl] for case in report["cases"]]


def tune(gpu, *arguments, **options):
    done = gpu.run(
        "tune", "--format=json", "--device=cuda", "--max-time=0.01", *arguments, **options
    )
    return json.loads(done.stdout)


def test_cublas_takes_its_best_algorithm(gpu):
    result = gpu.race("matmul", "--shape=5x6x7", "--impl=cublas", "--device=cuda")["cublas"]
    assert result["min_ms"] == pytest.approx(0.01, rel=1e-3), "the second of three scripted ones"


def test_cublas_describes_every_layout_and_type(gpu):
    shapes = ["5x6x7,trans=TN,batch=2,bias=1"]
    assert outcomes(gpu, "cublas", "matmul", shapes, "--dtype=bfloat16,float64") == ["ok"] * 2
    shapes = ["5x6x7,trans=NT", "5x6x7"]
    assert outcomes(gpu, "cublas", "matmul", shapes, "--dtype=int8") == [
        "ok",
        "unsupported: cublasLtMatmulAlgoGetHeuristic gave 15",
    ]


def test_cudnn(gpu):
    image = "n=1,c=4,h=5,w=4,window=3x2,pad=1x0"
    shapes = [f"{image},k=2,groups=2,dilation=2x1,layout=nhwc,bias=1"]
    assert outcomes(gpu, "cudnn", "conv2d", shapes, "--dtype=float16") == ["ok"]
    assert outcomes(gpu, "cudnn", "conv2d", [f"{image},k=2,stride=1x2"]) == ["ok"]
    shapes = [f"{image},reduce=max", f"{image},reduce=min", f"{image},stride=1x3,ceil_mode=1"]
    assert outcomes(gpu, "cudnn", "pool2d", shapes) == [
        "ok",
        "unsupported: cuDNN has only max and average pooling",
        "unsupported: cuDNN pads both sides alike, and has no ceil_mode",
    ]
    shapes = ["n=1,c=2,d=3,h=4,w=4,window=2,pad=1,reduce=avg,count_include_pad=0,layout=ndhwc"]
    assert outcomes(gpu, "cudnn", "pool3d", shapes) == ["ok"]


@not_under_sanitizers
def test_native_kernels_get_their_arguments_and_are_compiled_once(gpu):
    more = ["--param=native:split_k=2"]
    assert outcomes(gpu, "native", "matmul", ["3x5x40,bias=1"], *more) == ["ok"]
    shapes = ["n=1,c=2,h=4,w=4,window=2,index=1"]
    assert outcomes(gpu, "native", "pool2d", shapes) == ["ok"]
    assert outcomes(gpu, "native", "conv2d", ["n=1,c=2,h=4,w=4,k=2,window=1"])[0].startswith(
        "unsupported"
    )
    calls = [call for process in gpu.calls() for call in process]
    assert calls.count("nvrtcCompileProgram") == 2
    assert calls.count("cuModuleLoadData source") >= 20


@not_under_sanitizers
def test_the_real_libraries_are_found_in_the_wheels(gpu):
    for library in ("CUBLAS", "CUDNN", "NVRTC"):
        del gpu.env[f"OPGAUGE_{library}"]
    impls = ["--impl=native", "--impl=cublas", "--impl=cudnn", "--continue-on-error"]
    report = gpu.compare("add", "--shape=100", "--device=cuda", *impls, status=1)
    versions = report["environment"]["libraries"]
    assert "NVRTC 13." in versions["native"]
    assert versions["cublas"].startswith("cuBLASLt 13.")
    assert versions["cudnn"].startswith("cuDNN 9.")
    assert "never written" in report["cases"][0]["results"][0]["message"], "it cannot run a cubin"
    [worker] = [calls for calls in gpu.calls() if "cuLaunchKernel" in calls]
    assert {"cuModuleLoadData sm_90", "cuModuleGetFunction opgauge_add"} <= set(worker)


def test_a_missing_library_leaves_out_only_its_back_end(gpu):
    listed = json.loads(gpu.run("list", "--format=json", env={"OPGAUGE_CUDNN": "none"}).stdout)
    backends = {one["name"]: one for one in listed["backends"]}
    assert backends["cublas"]["available"]
    assert backends["cudnn"]["reason"] == "OPGAUGE_CUDNN: 'none' cannot be loaded"


@not_under_sanitizers
def test_native_is_tuned_and_its_winner_is_used(gpu):
    gpu.write("space.yaml", "parameters: {threads: [64, 256]}")
    problem = ["add", "--shape=100"]
    report = tune(gpu, *problem, "--space=space.yaml", env={"STAND_IN_BRAKES": "32"})
    assert report["runs"][0]["best"]["params"] == {"threads": 64}, "the scripted best"
    assert "throttled by heat" in report["warnings"][0]
    result = gpu.race(*problem, "--impl=native", "--device=cuda")["native"]
    assert "threads=64" in result["message"]
    assert "message" not in gpu.race(*problem, "--impl=native")["native"], "not on the CPU"
    assert "split_k" in str(tune(gpu, "matmul", "--shape=64x64x4096", "--dry-run")["runs"][0])


@not_under_sanitizers
def test_instances(gpu):
    results = gpu.race("add", "--shape=100", "--instances", "--device=cuda")
    assert len(results) > 1
    assert set(statuses(results).values()) == {"ok"}


def test_a_library_is_tuned_by_its_routes(gpu):
    gpu.write("space.yaml", "parameters: {route: [0, 1, 5]}")
    [run] = tune(gpu, "matmul", "--shape=2x2x2", "--impl=cublas", "--space=space.yaml")["runs"]
    assert run["best"]["params"] == {"route": 1}
    assert [one["params"] for one in run["trials"] if one["time_ms"] is None] == [{"route": 5}]


# As hipcc does, it gives its arguments to a shell.
HIPCC = """#!/bin/sh
eval "c++ -x c++ -D__HIPCC__ $(echo "$*" | sed 's/--cuda-host-only//') -x none $LINKED"
"""
HIP_SOURCE = """
    #include <opgauge/plugin.h>
    extern "C" void stand_in_add(void*, void*, void*, void*, int64_t, int);
    int opgauge_run(const opgauge_call* call) {
      stand_in_add(call->stream, call->inputs[0].data, call->inputs[1].data, call->outputs[0].data,
                   opgauge_element_count(call->outputs), MICROSECONDS);
      return 0;
    }
    """


def test_a_hip_source_is_tuned_and_no_shell_sees_its_name(gpu):
    gpu.env |= {"LD_LIBRARY_PATH": str(STAND_IN.parent / "hip"), "LINKED": str(STAND_IN)}
    gpu.env["HIPCXX"] = str(gpu.folder / gpu.write("hipcc", HIPCC))
    (gpu.folder / "hipcc").chmod(0o755)
    source = gpu.write("$(touch run) a.hip", HIP_SOURCE)
    gpu.write("space.yaml", "parameters: {MICROSECONDS: [900, 300]}")
    arguments = ["add", "--shape=8", f"--impl=own={source}", "--space=space.yaml"]
    done = gpu.run("tune", "--format=json", "--device=hip", "--max-time=0.01", *arguments)
    assert json.loads(done.stdout)["runs"][0]["best"]["params"] == {"MICROSECONDS": 300}
    assert not (gpu.folder / "run").exists()


@needs_nvcc
@not_under_sanitizers
def test_the_cuda_example_compiles_and_reaches_its_launch(gpu):
    report = gpu.compare(
        "add", "--shape=8", "--device=cuda", f"--impl={ROOT}/examples/add.cu", status=1
    )
    assert "-gencode=arch=compute_90a,code=sm_90a" in report["environment"]["source_compiler"]
    # NVIDIA's runtime takes no stand-in for its driver.
    assert report["cases"][0]["results"][0]["message"].startswith("opgauge_run returned 1: ")


TORCH_KERNELS = f"""
    import ctypes
    import torch

    gpu = ctypes.CDLL("{STAND_IN}")
    gpu.stand_in_side_stream.restype = ctypes.c_void_p

    def queued(a, b, out, stream=None):
        addresses = [ctypes.c_void_p(one) for one in (stream, *(t.data_ptr() for t in (a, b, out)))]
        gpu.stand_in_add(*addresses, ctypes.c_int64(out.numel()), 400)

    def aside(a, b, out):
        queued(a, b, out, gpu.stand_in_side_stream())
        gpu.stand_in_await(ctypes.c_void_p(gpu.stand_in_side_stream()))
    """


@needs_python
def test_torch_is_timed_as_plugins_are(gpu):
    gpu.write("site/sitecustomize.py", "import torch_npu")
    gpu.env |= {"PYTHONPATH": f"{ROOT}/tests/cli/scripted:{gpu.folder}/site"}
    gpu.env |= {"SCRIPTED_KIND": "cuda"}
    more = functions(gpu.write("kernels.py", TORCH_KERNELS), "queued", "aside")
    results = gpu.race_styles("plain", more=more, status=1)
    assert results["queued"]["speedup"] == pytest.approx(1, rel=1e-3), "by the scripted events"
    assert "work is left to another stream" in results["aside"]["message"]
