import json
import shlex

import pytest
from conftest import ROOT, by_label, needs_python
from profiles import (
    PUBLIC,
    call,
    event,
    findings,
    kernel,
    needs_data,
    op_summary,
    report,
    write,
    write_trace,
)

QUICK = ("--threads=1", "--max-time=0.01")

MODEL = """
    import opgauge, torch
    from torch.nn import functional as F
    torch.ones(999).cumsum(0)
    opgauge.profile_from_here()
    x, w, b = torch.randn(2, 5, 8), torch.randn(6, 8), torch.randn(6)
    image = torch.randn(1, 4, 9, 9).contiguous(memory_format=torch.channels_last)
    q = torch.randn(1, 2, 7, 8, requires_grad=True)
    for _ in range(3):
        F.linear(x, w, b)
    x.transpose(1, 2) @ x
    F.conv2d(image, torch.randn(6, 2, 3, 1), b, stride=2, padding=(1, 0), groups=2)
    F.conv1d(x, torch.randn(3, 5, 2), dilation=2)
    F.max_pool2d(image, 3, 2, 1)
    F.avg_pool2d(image, 2, count_include_pad=False)
    F.layer_norm(x, (5, 8), torch.ones(5, 8), torch.ones(5, 8), 1e-3)
    x.softmax(-1), x.softmax(0), x + x[0], F.gelu(x)
    F.scaled_dot_product_attention(q, q, q, is_causal=True).sum().backward()
    torch.cat([x, x], 1), x.transpose(0, 1).contiguous(), x.sum(1, dtype=torch.float64), x * 2
    F.embedding(torch.tensor([1, 2]), w), F.dropout(x), x.relu_()
    F.batch_norm(image, torch.zeros(4), torch.ones(4))
"""


def titles(result):
    return {
        " ".join([one["op"], one["shape"], one["pass"]]).removesuffix(" forward"): one["count"]
        for one in result["projection"]["cases"]
    }


def plan(opgauge, path, *more):
    return report(opgauge, "compare", "--from", path, "--dry-run", *more)


def gpu_trace(opgauge, calls, chip="NVIDIA H100"):
    """Each call is a name, its kernel's time, the shapes and perhaps their strides."""
    events = []
    for number, (name, time, shapes, *strides) in enumerate(calls):
        inputs = {"Input Dims": shapes, "Input type": ["float"] * len(shapes)}
        inputs |= {"Input Strides": strides[0]} if strides else {}
        events += [
            event("cpu_op", name, 1000 * number, 50, **inputs),
            call(1000 * number + 1, number),
            kernel(f"kernel{number}", 1000 * number + 10, time, correlation=number),
        ]
    return write_trace(opgauge, events, deviceProperties=[{"id": 0, "name": chip}])


PRODUCTS = [
    ("aten::mm", 250, [[8, 16], [16, 24]], [[16, 1], [1, 16]]),
    ("aten::mm", 250, [[8, 16], [16, 24]], [[16, 1], [1, 16]]),
    ("aten::add", 300, [[64], [64]]),
    ("aten::bmm", 100, [[2, 4, 8], [2, 8, 4]], [[32, 1, 4], [32, 4, 1]]),
    ("mine::fused", 100, [[4]]),
]


@needs_python
def test_torchs_own_trace_maps_to_cases_and_its_replays_run(opgauge):
    opgauge.run("profile", "--profiler=torch", "--output-dir=p", "--", opgauge.write("m.py", MODEL))
    planned = plan(opgauge, "p", "--top=all")
    found = titles(planned)
    image = "n=1,c=4,h=9,w=9"
    assert (
        found.items()
        >= {
            "matmul m=10,n=6,k=8,trans=NT,bias=1": 3,
            "matmul m=8,n=8,k=5,batch=2,trans=TN": 1,
            f"conv2d {image},k=6,window=3x1,stride=2,pad=1x0,groups=2,bias=1,layout=nhwc": 1,
            "conv2d n=2,c=5,h=1,w=8,k=3,window=1x2,stride=1,pad=0,dilation=1x2": 1,
            "pool2d n=1,c=4,h=9,w=9,window=3,stride=2,pad=1,reduce=max,layout=nhwc": 1,
            "layernorm 2x40,eps=0.001": 1,
            "softmax 2x5x8": 1,
            "gelu 2x5x8": 1,
            "add 2x5x8+5x8": 1,
            "attention 1x2x7x8,causal=1": 1,
            "attention 1x2x7x8,causal=1 backward": 1,
            "aten::softmax 2x5x8:float32;0;": 1,
            "aten::cat (2x5x8:float32|2x5x8:float32);1": 1,
            "aten::copy_ 5x2x8:float32;5x2x8:float32:axes=1,0,2;False": 1,
            "aten::sum 2x5x8:float32;[1];False;7": 1,
        }.items()
    )
    reasons = {one["name"]: one["reason"] for one in planned["projection"]["uncovered"]}
    assert reasons["aten::bernoulli_"] == "its result is random"
    assert reasons["aten::transpose"] == "it only makes a view"
    assert "cumsum" not in json.dumps(planned)
    parts = planned["projection"]["cases"] + planned["projection"]["uncovered"]
    assert sum(one["profile_percent"] for one in parts) == pytest.approx(100)

    replayed = [
        f"aten::{one}"
        for one in ["softmax", "cat", "copy_", "sum", "mul", "embedding", "relu_", "batch_norm"]
    ]
    checked = opgauge.compare(*replayed, "--from=p", "--top=all", "--check-only", "--threads=1")
    assert {case["op"] for case in checked["cases"]} == set(replayed)
    assert {one["status"] for case in checked["cases"] for one in case["results"]} == {"ok"}


@needs_python
def test_a_replayed_operator_takes_the_users_function_with_its_arguments(opgauge):
    file = opgauge.write(
        "mine.py",
        """
        import torch
        def right(x, dim): return x.sum(dim)
        def wrong(x): return x.sum(0)
        """,
    )
    words = ["aten::sum", "--shape=8x8:float32;[1]", "--check-only", "--impl=torch"]
    results = opgauge.race(*words, f"--impl=a={file}:right", f"--impl=b={file}:wrong", status=1)
    assert [one["status"] for one in results.values()] == ["ok", "ok", "wrong"]
    for shape, complaint in {"8y8:float32": "expected a tensor", "1;2": "no form of it"}.items():
        assert complaint in opgauge.run("compare", "aten::sum", f"--shape={shape}", status=2).stderr


@pytest.mark.usefixtures("without_python")
@pytest.mark.parametrize(("top", "count"), [("1", 1), ("50%", 1), ("51%", 2), ("all", 3)])
def test_top_takes_the_heaviest(opgauge, top, count):
    result = plan(opgauge, gpu_trace(opgauge, PRODUCTS), f"--top={top}")
    expected = [
        ("matmul m=8,n=24,k=16,trans=NT", 2),
        ("add 64", 1),
        ("matmul m=4,n=4,k=8,batch=2,trans=TN", 1),
    ]
    assert list(titles(result).items()) == expected[:count]
    assert result["projection"]["covered_percent"] == pytest.approx([50, 80, 90][count - 1])
    assert "The profile is from NVIDIA H100, and this run is on a CPU" in result["warnings"][0]


@pytest.mark.usefixtures("without_python")
def test_the_saving_is_the_profiles_time_by_the_speed_up_that_was_shown(opgauge):
    slow = opgauge.add_kernel("slow.c", "usleep(200);")
    words = [
        "add",
        "--from",
        gpu_trace(opgauge, PRODUCTS),
        f"--impl={slow}",
        "--impl=native",
        *QUICK,
    ]
    result = opgauge.compare(*words)
    speedup = by_label(result["cases"][0])["native"]["speedup"]
    projection = result["projection"]
    assert projection["cases"][0]["best"]["impl"] == "native"
    assert projection["saving_percent"] == pytest.approx(30 * (1 - 1 / speedup))
    assert projection["covered_percent"] == pytest.approx(30)
    write(opgauge, "saved.json", json.dumps(result))
    text = opgauge.run("report", "saved.json").stdout
    assert " ".join(text.split()).endswith(
        "The cases cover 30% of the 1.00 ms of compute in trace.json."
    )

    for number in (1, 2):
        opgauge.run(
            "compare", *words, f"--shard={number}/2", "--format=json", f"--output={number}.json"
        )
    merged = report(opgauge, "merge", "2.json", "1.json")
    assert merged["projection"]["cases"][0]["best"]["what"] == "native"
    assert len(merged["warnings"]) == len(result["warnings"])


@needs_python
def test_a_file_races_only_on_the_operators_that_it_has_functions_for(opgauge):
    file = opgauge.write("mine.py", "import torch\ndef add(a, b): return a + b\n")
    trace = gpu_trace(opgauge, PRODUCTS)
    result = opgauge.compare(
        "--from", trace, "--top=2", f"--impl={file}", "--check-only", "--threads=1"
    )
    assert [by_label(case)[file]["status"] for case in result["cases"]] == ["unsupported", "ok"]


@pytest.mark.usefixtures("without_python")
def test_without_torch_its_operators_are_listed_as_uncovered(opgauge):
    result = plan(opgauge, gpu_trace(opgauge, [*PRODUCTS, ("aten::tanh", 900, [[64]])]))
    assert result["projection"]["uncovered"][0]["reason"] == "it needs torch"


@needs_python
def test_ascend_operators_map_by_their_tensors(opgauge):
    def row(op, inputs, outputs, types=None):
        def bf16(shapes):
            return ";".join(["DT_BF16"] * len(shapes.split(";")))

        names = (
            "OP Type",
            "Input Shapes",
            "Output Shapes",
            "Input Data Types",
            "Output Data Types",
        )
        return dict(
            zip(names, (op, inputs, outputs, bf16(inputs), types or bf16(outputs)), strict=True)
        )

    rows = [
        row("MatMulV3", "64,16;64,32;32", "16,32"),
        row("BatchMatMulV2", "3,8,16;3,24,16", "3,8,24"),
        row("FlashAttentionScore", "32,2,64;32,2,32;32,2,32", "2,4,32,8;32,2,64", "FLOAT;DT_BF16"),
        row("RmsNormGrad", "8,64;8,64;8,1;64", "8,64;64"),
        row("LayerNormV4", "8,64;;64;64", "8,64"),
        row("SwiGlu", "8,128", "8,64"),
        row("Cast", "8,64", "8,64", "FLOAT"),
        row("TransData", "8,64", "8,64"),
    ]
    result = plan(opgauge, write(opgauge, "op_summary.csv", op_summary(rows)), "--top=all")
    assert titles(result).keys() == {
        "matmul m=16,n=32,k=64,trans=TN,bias=1",
        "matmul m=8,n=24,k=16,batch=3,trans=NT",
        "attention 2x4x32x16,kv_heads=2",
        "rmsnorm 8x64 backward",
        "layernorm 8x64",
        "swiglu 8x64",
        "aten::copy_ 8x64:float32;8x64:bfloat16",
    }
    assert [one["name"] for one in result["projection"]["uncovered"]] == ["TransData"]


@needs_python
@needs_data
@pytest.mark.parametrize(
    ("name", "least"),
    [
        ("kineto_h100_bert.json.gz", 85),
        ("kineto_mi300_bert.json.gz", 85),
        ("kernel_details_2025_llm.csv", 60),
    ],
)
def test_real_profiles_are_covered(opgauge, name, least):
    assert plan(opgauge, PUBLIC / name)["projection"]["covered_percent"] >= least


@pytest.mark.usefixtures("without_python")
def test_tune_takes_what_native_runs(opgauge):
    trace = gpu_trace(opgauge, [("aten::gelu", 900, [[64]]), *PRODUCTS])
    result = report(opgauge, "tune", "--from", trace, "--top=2", "--budget=3", *QUICK)
    assert [run["shape"] for run in result["runs"]] == ["m=8,n=24,k=16,trans=NT", "64"]
    assert result["projection"]["uncovered"][0]["reason"] == "it has no native kernel"
    assert [one["best"]["baseline"] for one in result["projection"]["cases"]] == ["its default"] * 2


def test_tensile_takes_the_gemms_by_columns_and_the_profiles_chip(opgauge):
    trace = gpu_trace(opgauge, PRODUCTS, "AMD Instinct MI300X")
    result = report(opgauge, "tensile", "--from", trace)
    assert result["architecture"] == "gfx942"
    assert [
        (one["size"], one["problem_type"][-2:], one["time_share"]) for one in result["sizes"]
    ] == [
        ([24, 8, 1, 16], "TN", 0.5),
        ([4, 4, 2, 8], "NT", 0.1),
    ]
    assert result["projection"]["covered_percent"] == pytest.approx(60)
    other = report(opgauge, "tensile", "--from", trace, "--arch=gfx90a", "--top=80%")
    assert len(other["sizes"]) == 1
    assert (
        "The profile is from AMD Instinct MI300X, and this run is on gfx90a"
        in other["warnings"][-1]
    )


@pytest.mark.usefixtures("without_python")
def test_a_finding_gives_a_command_that_runs(opgauge):
    profile = write(opgauge, "my 'trace'.json", (ROOT / "examples/profile.json").read_bytes())
    command = findings(report(opgauge, "analyze", profile))["low_flops"]["command"]
    assert f"$ {command}\n" in opgauge.run("analyze", profile).stdout
    assert shlex.split(command) == ["opgauge", "compare", "matmul", "--from", profile]
    assert report(opgauge, *shlex.split(command)[1:], "--dry-run")["projection"]["cases"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("compare --from bare.json", "bare.json: no operator in it has the shapes"),
        ("compare conv2d --from trace.json", "it has no call of conv2d"),
        ("compare --from trace.json --shape 8", "--from brings its own cases"),
        ("compare --from trace.json --top 0.9", "expected a count"),
        ("compare add --top 3", "--top needs --from"),
        ("tune --from trace.json --impl a.c", "name the operator of --impl"),
    ],
)
def test_bad_usage(opgauge, words, complaint):
    gpu_trace(opgauge, PRODUCTS)
    write_trace(opgauge, [kernel("k", 0, 5)], "bare.json")
    assert complaint in opgauge.run(*words.split(), status=2).stderr
