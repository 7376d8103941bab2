"""The built-in back ends, on every kind of problem."""

import json
import platform
import shutil
import subprocess

import pytest
from conftest import not_under_sanitizers

pytestmark = pytest.mark.usefixtures("without_python")

ALL_TYPES = "--dtype=float32,float16,bfloat16"


def listed(opgauge, **options):
    report = json.loads(opgauge.run("list", "--format=json", **options).stdout)
    assert report["schema"] == "opgauge.list/1"
    return {one["name"]: one for one in report["backends"]}


@pytest.fixture
def available(opgauge):
    return [name for name, one in listed(opgauge).items() if one["available"]]


def test_the_default_run_has_three_sizes_and_every_available_back_end(opgauge, available):
    report = opgauge.compare("add")
    assert [case["shape"] for case in report["cases"]] == ["32x32", "256x256", "1024x1024"]
    assert sorted(report["environment"]["libraries"]) == sorted(available)
    for case in report["cases"]:
        assert case["baseline"] == available[0]
        assert {one["impl"]: one["status"] for one in case["results"]} == dict.fromkeys(
            available, "ok"
        )


@pytest.mark.parametrize(
    "shape",
    [
        "33x47x65",
        "19x35x50,trans=NT,bias=1",
        "19x35x50,trans=TN,batch=3",
        "19x35x50,trans=TT,batch=2,bias=1",
    ],
)
def test_matmul_is_right_everywhere(opgauge, shape):
    for case in opgauge.compare("matmul", "--shape", shape, ALL_TYPES)["cases"]:
        assert {one["status"] for one in case["results"]} == {"ok"}, case


@pytest.mark.parametrize("shape", ["33x47x300,bias=1", "1x35x50,trans=NT,batch=2"])
def test_the_other_matmul_types_are_right_everywhere(opgauge, shape):
    report = opgauge.compare("matmul", "--shape", shape, "--dtype=float64,int8,fp8,e5m2")
    outputs = [case["outputs"][0]["dtype"] for case in report["cases"]]
    assert outputs == ["float64", "int32", "bfloat16", "bfloat16"]
    for case in report["cases"]:
        for one in case["results"]:
            declines = (one["impl"], case["dtype"]) == ("onednn", "float64")
            assert one["status"] == ("unsupported" if declines else "ok"), case


@pytest.mark.parametrize("sizes", ["1x37x20", "37x1x20"])
def test_every_route_of_the_peers_is_right(opgauge, available, sizes):
    routes = {"openblas": ["sgemv", "sgemm"], "onednn": ["matmul", "sgemm"]}
    arguments = []
    for peer in routes.keys() & set(available):
        for route in routes[peer]:
            arguments += [f"--impl={peer}-{route}={peer}", f"--param={peer}-{route}:route={route}"]
    if not arguments:
        pytest.skip("no peer is installed")
    shapes = [f"--shape={sizes},trans={trans},bias=1,batch=2" for trans in ("NN", "NT", "TN", "TT")]
    for case in opgauge.compare("matmul", *shapes, *arguments)["cases"]:
        for one in case["results"]:
            assert one["status"] == "ok" or "reference code" in one["message"], one


def test_broadcasting_is_right_or_unsupported(opgauge):
    report = opgauge.compare("add", "--shape=3x1x7+5x1", "--shape=7+4x7", "--dtype=float32,bf16")
    for case in report["cases"]:
        for one in case["results"]:
            if one["impl"] in ("openblas", "mkl"):
                assert (one["status"], one["message"]) == ("unsupported", "BLAS does not broadcast")
            else:
                assert one["status"] == "ok" or one["impl"] == "onednn"


def test_a_peer_that_converts_says_so(opgauge, available):
    if "openblas" not in available:
        pytest.skip("OpenBLAS is not installed")
    result = opgauge.race_add("openblas", more=["--dtype=float16"])["openblas"]
    assert result["message"] == "converts float16 to float32 and back, inside its timing"


def test_a_missing_library_is_explained_and_fails_nothing(opgauge):
    env = {"OPGAUGE_MKL": "/no/such/libmkl_rt.so"}
    assert "/no/such/libmkl_rt.so" in listed(opgauge, env=env)["mkl"]["reason"]
    results = opgauge.race_add("mkl", "native", env=env)
    assert results["mkl"]["status"] == "unsupported"
    assert results["native"]["speedup"] == 1


@not_under_sanitizers
def test_an_openblas_that_mistakes_the_cpu_is_put_right(opgauge):
    if "avx" not in listed(opgauge)["native"]["library"]:
        pytest.skip("needs a CPU whose best is AVX2 or AVX-512")
    opgauge.write(
        "mistaken.c",
        """#include <stdlib.h>
        static const char* core;
        __attribute__((constructor)) static void pick(void) { core = getenv("OPENBLAS_CORETYPE"); }
        const char* openblas_get_corename(void) { return core && *core ? core : "Prescott"; }
        const char* openblas_get_config(void) { return "OpenBLAS 0.0.1 DYNAMIC_ARCH"; }
        int openblas_get_parallel(void) { return 1; }""",
    )
    subprocess.run(
        ["cc", "-shared", "-fPIC", "mistaken.c", "-o", "m.so"], cwd=opgauge.folder, check=True
    )
    env = {"OPGAUGE_OPENBLAS": "./m.so", "OPENBLAS_CORETYPE": ""}
    library = listed(opgauge, env=env)["openblas"]["library"]
    assert "Haswell" in library or "SkylakeX" in library
    env["OPENBLAS_CORETYPE"] = "Nehalem"
    assert "Nehalem" in listed(opgauge, env=env)["openblas"]["library"]


@pytest.mark.parametrize("isa", ["portable", "neon", "avx2", "avx512", "avx512bf16", "amx"])
def test_an_instruction_set_is_forced_or_refused(opgauge, isa):
    arguments = ["matmul", "--shape=37x53x71", "--impl=native", ALL_TYPES]
    env = {"OPGAUGE_ISA": isa}
    if not listed(opgauge, env=env)["native"]["available"]:
        assert (
            f"this CPU lacks {isa}" in opgauge.run("compare", *arguments, env=env, status=2).stderr
        )
        return
    report = opgauge.compare(*arguments, env=env)
    assert report["environment"]["isa"] == isa
    assert f"({isa})" in report["environment"]["libraries"]["native"]
    assert [case["results"][0]["status"] for case in report["cases"]] == ["ok"] * 3


@not_under_sanitizers
def test_the_program_runs_on_a_cpu_without_avx(opgauge):
    if platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"):
        pytest.skip("needs qemu-x86_64")
    qemu = ["qemu-x86_64", "-cpu", "Nehalem"]
    report = opgauge.compare("matmul", "--shape=9x9x9", "--impl=native", prefix=qemu)
    assert report["environment"]["isa"] == "portable"
    assert report["cases"][0]["results"][0]["status"] == "ok"


def test_native_takes_parameters_and_refuses_strangers(opgauge):
    report = opgauge.compare(
        *("matmul", "--shape=40", "--impl=a=native", "--impl=b=native"),
        *("--param=a:kc=16,mr=2", "--param=b:pack_c=1"),
        status=1,
    )
    tuned, mistyped = report["cases"][0]["results"]
    assert tuned["parameters"] == {"kc": "16", "mr": "2"}
    assert "kc=16" in tuned["message"]
    assert mistyped["status"] == "failed"
    assert "unknown parameter 'pack_c'; did you mean 'pack_a'?" in mistyped["message"]
