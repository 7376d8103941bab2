"""Backward passes, named sizes, the built-in training operators and torch-compile."""

import pytest
from conftest import ROOT, by_label, functions, needs_python, statuses

pytestmark = needs_python

TRITON = (ROOT / "examples/rmsnorm_triton.py").read_text()

SCALE = """
import torch

def reference(x, weight):
    return x.sin() * weight

def with_backward(backward):
    class Scale(torch.autograd.Function):
        @staticmethod
        def forward(context, x, weight):
            context.save_for_backward(x, weight)
            return reference(x, weight)

        @staticmethod
        def backward(context, grad):
            return backward(*context.saved_tensors, grad)

    return lambda x, weight: Scale.apply(x, weight)

def by_hand(x, weight, grad):
    return grad * x.cos() * weight, (grad * x.sin()).sum(0)

def reusing(x, weight, grad):
    of_weight = (grad * x.sin()).sum(0)
    return grad.mul_(x.cos() * weight), of_weight

overwrites = with_backward(reusing)
wrong_weight = with_backward(lambda x, w, g: (g * x.cos() * w, (g * x.sin())[1:].sum(0)))
ignores_upstream = with_backward(lambda x, w, g: by_hand(x, w, torch.ones_like(g)))
frozen_weight = with_backward(lambda x, w, g: (g * x.cos() * w, None))

def detached(x, weight):
    return reference(x, weight).detach()
"""


def scale(opgauge, *names):
    opgauge.write("scale.py", SCALE)
    problem = ("scale", "--reference=scale.py:reference", "--input=8x32", "--input=32")
    return (*problem, *functions("scale.py", *names))


def test_every_gradient_is_checked(opgauge):
    names = ("by_hand", "wrong_weight", "ignores_upstream", "frozen_weight", "detached")
    report = opgauge.compare(*scale(opgauge, *names), "--pass=backward", "--check-only", status=1)
    [case] = report["cases"]
    assert case["pass"] == "backward"
    assert [one["name"] for one in case["inputs"]] == ["x", "weight", "grad_out"]
    assert [one["name"] for one in case["outputs"]] == ["grad_x", "grad_weight"]
    found = statuses(by_label(case))
    assert found["by_hand"] == "ok"
    assert "grad_weight" in found["wrong_weight"]
    assert "grad_x" in found["ignores_upstream"]
    assert "--no-grad weight" in found["frozen_weight"]
    assert "torch.autograd.Function" in found["detached"]
    assert all(found[name].startswith("wrong") for name in names[1:])


def test_an_overwritten_gradient_is_restored_for_every_timed_call(opgauge):
    report = opgauge.compare(*scale(opgauge, "overwrites"), "--pass=backward,both")
    assert [case["pass"] for case in report["cases"]] == ["backward", "both"]
    assert [one["name"] for one in report["cases"][1]["outputs"]] == [
        "out",
        "grad_x",
        "grad_weight",
    ]
    assert all(by_label(case)["overwrites"]["calls"] >= 10 for case in report["cases"])


def test_an_input_may_need_no_gradient(opgauge):
    arguments = (*scale(opgauge, "frozen_weight"), "--pass=backward", "--check-only")
    [case] = opgauge.compare(*arguments, "--no-grad=weight")["cases"]
    assert [one["name"] for one in case["outputs"]] == ["grad_x"]
    assert (
        "did you mean 'weight'"
        in opgauge.run("compare", *arguments, "--no-grad=wieght", status=2).stderr
    )


def test_a_triton_rmsnorm_passes_and_fails_with_a_term_or_epsilon_dropped(opgauge):
    versions = {
        "whole": TRITON,
        "no_term": TRITON.replace("(pulled - through_scale)", "pulled"),
        "no_epsilon": TRITON.replace(" / width + eps", " / width"),
    }
    assert len(set(versions.values())) == 3
    impls = [
        f"--impl={name}={opgauge.write(name + '.py', text)}:rmsnorm"
        for name, text in versions.items()
    ]
    report = opgauge.compare(
        *("rmsnorm", "--shape=4x200", "--dtype=float32,bfloat16", "--pass=both", *impls),
        *("--check-only", "--continue-on-error"),
        status=1,
    )
    assert len(report["cases"]) == 2
    for case in report["cases"]:
        found = statuses(by_label(case))
        assert found["whole"] == "ok"
        assert found["no_term"].startswith("wrong")
        assert "grad_x" in found["no_term"]
        assert found["no_epsilon"].startswith("wrong")
        # In float32, even the usual values show it.
        assert ("epsilon" if case["dtype"] == "float32" else "scaled by 2^-") in found["no_epsilon"]


def test_honest_eager_bfloat16_passes_at_full_size(opgauge):
    source = """
        import torch
        def eager(x, weight, eps):
            return x * torch.rsqrt(x.pow(2).mean(-1, keepdim=True) + eps) * weight
        def llama(x, weight, eps):
            wide = x.float()
            scale = torch.rsqrt(wide.pow(2).mean(-1, keepdim=True) + eps)
            return weight * (wide * scale).to(x.dtype)
    """
    opgauge.write("honest.py", source)
    problem = ("rmsnorm", "--shape=4096x1024", "--dtype=bfloat16", "--pass=both", "--check-only")
    results = opgauge.race(*problem, *functions("honest.py", "eager", "llama"))
    assert statuses(results) == {"eager": "ok", "llama": "ok"}


PLAIN = """
import math
import torch

def softmax(x):
    e = (x - x.amax(-1, keepdim=True)).exp()
    return e / e.sum(-1, keepdim=True)

def layernorm(x, weight, bias, eps):
    centred = x - x.mean(-1, keepdim=True)
    return centred / (centred.square().mean(-1, keepdim=True) + eps).sqrt() * weight + bias

def gelu(x):
    return x * (1 + torch.erf(x / math.sqrt(2))) / 2

def swiglu(gate, up):
    return gate * torch.sigmoid(gate) * up

def attention(q, k, v, causal):
    k, v = (one.repeat_interleave(q.shape[1] // one.shape[1], 1) for one in (k, v))
    scores = q @ k.mT / math.sqrt(q.shape[-1])
    if causal:
        scores = scores + torch.full(scores.shape[-2:], -math.inf).triu(1)
    return softmax(scores) @ v

def cross_entropy(logits, target):
    return (logits.logsumexp(-1) - logits.gather(1, target[:, None])[:, 0]).mean()

def matmul(a, b):
    return (a[:, :, None] * b).sum(1)

def unmasked(q, k, v):
    return attention(q, k, v, False)
"""


@pytest.mark.parametrize(
    ("op", "shape", "gradients"),
    [
        ("softmax", "2x3x40", ["x"]),
        ("layernorm", "6x40,eps=0.001", ["x", "weight", "bias"]),
        ("gelu", "6x40", ["x"]),
        ("swiglu", "6x40", ["gate", "up"]),
        ("attention", "2x4x9x16,kv_heads=2,causal=1", ["q", "k", "v"]),
        ("cross_entropy", "6x40", ["logits"]),
        ("matmul", "6x7x8", ["a", "b"]),
    ],
)
def test_a_built_in_definition_agrees_with_its_formula(opgauge, op, shape, gradients):
    opgauge.write("plain.py", PLAIN)
    arguments = (op, f"--shape={shape}", "--pass=both", "--check-only", "--impl=torch")
    [case] = opgauge.compare(*arguments, *functions("plain.py", op))["cases"]
    assert statuses(by_label(case)) == {"torch": "ok", op: "ok"}
    assert [one["name"] for one in case["outputs"]] == ["out"] + [f"grad_{x}" for x in gradients]


def test_a_built_in_definition_has_torch_as_its_peer_and_a_roofline(opgauge):
    opgauge.write("plain.py", PLAIN)
    problem = ("attention", "--shape=1x4x8x16,kv_heads=1,causal=1")
    [case] = opgauge.compare(*problem, *functions("plain.py", "unmasked"), status=1)["cases"]
    results = by_label(case)
    assert case["flops"] == 4 * (4 * 8 * 16) * 4.5
    assert results["torch"]["roofline_percent"] > 0
    assert results["unmasked"]["status"] == "wrong"


def test_inputs_share_named_sizes_that_sweep(opgauge):
    opgauge.write("scale.py", SCALE)
    report = opgauge.compare(
        *("scale", "--reference=scale.py:reference", "--input=Tx2*H:bfloat16"),
        *("--input=2*H:bfloat16", "--shape=T=2..8*2,H=8", "--check-only"),
    )
    shapes = [[one["shape"] for one in case["inputs"]] for case in report["cases"]]
    assert shapes == [[[rows, 16], [16]] for rows in (2, 4, 8)]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["rmsnorm", "--input=Tx8", "--input=8"], "--shape T="),
        (["rmsnorm", "--pass=sideways"], "unknown pass 'sideways'"),
        (["rmsnorm", "--shape=4x8,epsilon=1"], "epsilon"),
        (["attention", "--shape=1x4x8x16,kv_heads=3"], "4 heads do not divide into 3 groups"),
        (["rmsnorm", "--no-grad=weight"], "--pass"),
    ],
)
def test_bad_requests_name_their_cause(opgauge, arguments, cause):
    assert cause in opgauge.run("compare", *arguments, status=2).stderr


def test_a_c_kernel_takes_the_gradient_as_its_last_input(opgauge):
    source = """
        #include <math.h>
        #include <opgauge/plugin.h>
        int opgauge_run(const opgauge_call* call) {
          const float* x = call->inputs[0].data;
          const float* grad = call->inputs[1].data;
          float* out = call->outputs[0].data;
          for (int64_t i = 0; i < opgauge_element_count(call->outputs); ++i)
            out[i] = grad[i] * (erfc(-x[i] / sqrt(2)) / 2 +
                                x[i] * exp(-x[i] * x[i] / 2) * 0.398942280401);
          return 0;
        }
    """
    kernel = opgauge.write("gelu.c", source)
    results = opgauge.race(
        "gelu", "--shape=4x50", "--pass=backward", f"--impl={kernel}", "--check-only"
    )
    assert statuses(results) == {kernel: "ok"}


def test_torch_compile_compiles_each_case(opgauge):
    # Inductor takes half a minute for each; this back end of dynamo's takes the same graphs.
    arguments = ("--input=Tx32", "--input=32", "--shape=T=2..4*2", "--pass=both", "--check-only")
    opgauge.write("scale.py", SCALE)
    report = opgauge.compare(
        *("scale", "--reference=scale.py:reference", *arguments),
        *("--impl=torch-compile", "--param=torch-compile:backend=aot_eager_decomp_partition"),
    )
    assert [statuses(by_label(case)) for case in report["cases"]] == [{"torch-compile": "ok"}] * 2


@pytest.mark.parametrize(
    ("body", "env", "cause"),
    [
        ("torch._dynamo.graph_break(); return x + 1", {}, "does not compile as one graph"),
        ("return x + 1", {"TORCHDYNAMO_DISABLE": "1"}, "would run eagerly"),
    ],
)
def test_falling_back_to_eager_is_a_failure(opgauge, body, env, cause):
    opgauge.write("own.py", f"import torch\ndef own(x):\n    {body}\n")
    arguments = ("own", "--reference=own.py", "--input=8", "--impl=torch-compile", "--check-only")
    result = opgauge.race(*arguments, env=env, status=1)["torch-compile"]
    assert result["status"] == "failed"
    assert cause in result["message"]
