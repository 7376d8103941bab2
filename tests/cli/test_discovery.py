"""Trees of Python operators."""

import json

import pytest
from conftest import ROOT, by_label, needs_python, statuses

pytestmark = needs_python

API = "mindspeed_ops/api"
TRAP = "open('imported', 'w')\n"


@pytest.fixture
def tree(opgauge):
    for name, text in {
        "mindspeed_ops/arch/sums.py": "def plus(a, b): return a + b",
        f"{API}/triton/__init__.py": "",
        f"{API}/triton/utils.py": "def helper(x): return x",
        f"{API}/triton/add_op.py": "from mindspeed_ops.arch.sums import plus\n"
        "def launch(a, b, block=0):\n  assert block == 4\n  return plus(a, b)",
        f"{API}/triton/l2norm.py": "def l2norm_fwd(x): return x / (x * x).sum() ** 0.5",
        f"{API}/triton/kernels.py": "import triton\n@triton.jit\ndef add(a, b): pass",
        f"{API}/triton/loss.py": TRAP
        + "import torch\nclass FusedLossFunction(torch.autograd.Function): pass",
        f"{API}/aclnn/__init__.py": "from ._ops import npu_add, npu_l2norm_fwd",
        f"{API}/aclnn/_ops.py": "raise RuntimeError('the extension is not built')",
    }.items():
        opgauge.write(name, text)
    opgauge.write("opgauge.yaml", "optional_params: {triton: {block: 4, stages: 2}}")
    return opgauge


def discovered(opgauge, *arguments):
    report = json.loads(opgauge.run("list", "--format=json", *arguments).stdout)
    return {
        (one["backend"], one["op"], one["function"].rpartition("/")[2])
        for one in report["discovered"]
    }


def test_listing_parses_and_never_imports(tree):
    assert discovered(tree) == {
        ("triton", "add", "add_op.py:launch"),
        ("triton", "l2norm_fwd", "l2norm.py:l2norm_fwd"),
        ("triton", "fused_loss", "loss.py:FusedLossFunction.apply"),
        ("aclnn", "add", "__init__.py:npu_add"),
        ("aclnn", "l2norm_fwd", "__init__.py:npu_l2norm_fwd"),
    }
    assert not (tree.folder / "imported").exists()
    tree.write(f"{API}/triton/op_bad.py", "\ndef (")
    tree.write("only.yaml", "discovery: {patterns: ['*_op.py', 'op_*.py']}")
    assert discovered(tree, "--config=only.yaml") == {("triton", "add", "add_op.py:launch")}
    assert "op_bad.py, line 2" in tree.run("list").stdout


def test_each_directory_is_a_back_end(tree):
    results = tree.race("add", "--shape=9", "--impl=triton", "--impl=aclnn", "--impl=tilelang")
    found = statuses(results)
    assert (found["triton"], results["triton"]["message"]) == ("ok", "takes no stages")
    assert found["aclnn"].startswith("unsupported: raised RuntimeError: the extension is not built")
    assert found["tilelang"] == "unsupported: there is no folder 'mindspeed_ops/api/tilelang'"
    assert not (tree.folder / "imported").exists()


def test_an_operator_that_is_only_discovered(tree):
    assert "Give each of its inputs" in tree.run("compare", "l2norm_fwd", status=2).stderr
    assert "did you mean 'l2norm_fwd'?" in tree.run("compare", "l2norm_fw", status=2).stderr
    results = tree.race("l2norm_fwd", "--input=64", "--reference=triton")
    assert {name: one["status"] for name, one in results.items()} == {
        "triton": "ok",
        "aclnn": "unsupported",
    }


def test_the_example_tree_runs_a_real_triton_kernel(opgauge):
    config = ROOT / "examples" / "tree" / "opgauge.yaml"
    add, matmul = map(by_label, opgauge.compare(f"--config={config}")["cases"])
    assert (add["triton"]["status"], add["triton"]["parameters"]) == ("ok", {"block": "4096"})
    assert "Triton's interpreter" in add["triton"]["message"]
    assert "needs torch_npu" in add["aclnn"]["message"]
    assert {"native", "torch", "numpy", "tilelang"} <= {
        name for name, one in matmul.items() if one["status"] == "ok"
    }
    assert "triton" not in matmul
