"""The Python package, the notebook and the pytest fixture."""

import functools
import os
import subprocess
import sys

import nbclient
import nbformat
import numpy as np
import pytest
from conftest import PROGRAM, ROOT, needs_python
from saved_results import EXAMPLES, recorded_times

import opgauge as package
from opgauge.api.notebook import Controls

pytestmark = needs_python

WIDGET = "application/vnd.jupyter.widget-view+json"


@pytest.fixture(autouse=True)
def _in_own_folder(opgauge, monkeypatch):
    monkeypatch.chdir(opgauge.folder)
    own = {"OPGAUGE_PROGRAM": str(PROGRAM), "PYTHONPATH": str(ROOT / "python")}
    for name, value in (opgauge.env | own).items():
        monkeypatch.setenv(name, value)


def statuses(result):
    return dict(result.to_pandas()[["impl", "status"]].values)


def scaled_sum(a, b, scale=1):
    return np.add(a, b) * np.float32(scale)


def test_plain_callables_race():
    offset, seen = 0.5, []
    result = package.compare(
        "add",
        shape=(4, 25),
        dtype=np.float32,
        impl=[
            "native",
            scaled_sum,
            lambda a, b: np.add(a, b) + offset,
            functools.partial(scaled_sum, scale=2),
        ],
        params={"scaled_sum 2": {"scale": 1}},
        max_time=0.01,
        progress=lambda share, _: seen.append(share),
    )
    assert statuses(result) == {
        "native": "ok",
        "scaled_sum": "ok",
        "lambda": "wrong",
        "scaled_sum 2": "ok",
    }
    assert result.cases[0]["shape"] == "4x25"
    assert result.ok is False
    assert seen
    assert repr(result).startswith("lambda is wrong")


def test_real_tensors_and_a_reference():
    import torch

    def norm(x, weight, eps):
        return x * torch.rsqrt(x.square().mean(-1, keepdim=True) + eps) * weight

    result = package.compare(
        reference=norm,
        inputs=[torch.randn(8, 128)[:, :64], torch.rand(64, requires_grad=True)],
        args={"eps": 1e-5},
        impl={
            "fused": lambda x, w, eps: torch.rms_norm(x, (64,), w, eps),
            "lazy": lambda x, w: x * w,
        },
        check_only=True,
    )
    assert statuses(result) == {"fused": "ok", "lazy": "wrong"}
    assert result.cases[0]["op"] == "norm"
    assert result.cases[0]["inputs"][0]["shape"] == [8, 64]
    given = package.compare(
        "matmul", inputs=[np.ones((3, 5)), np.ones((5, 2))], impl=np.matmul, check_only=True
    )
    assert (given.ok, given.cases[0]["shape"], given.cases[0]["dtype"]) == (
        True,
        "3x2x5",
        "float64",
    )


def test_bad_input_raises_the_programs_words():
    with pytest.raises(package.OpgaugeError, match="did you mean 'matmul'"):
        package.compare("matmull")
    with pytest.raises(package.OpgaugeError, match="did you mean '--threads'"):
        package.compare("add", thread=1)
    generator = (one for one in "ab")
    with pytest.raises(package.OpgaugeError, match="cannot be sent to a worker"):
        package.compare("add", impl=lambda a, b: generator)


def test_the_other_commands(opgauge):
    profile = EXAMPLES / "profile.json"
    analysis = package.analyze(profile)
    assert analysis.to_pandas()["count"].sum() == analysis["executions"]
    assert analysis.to_pandas("findings")["rule"][0] == "low_flops"
    assert set(package.diff(profile, profile).to_pandas()["verdict"]) == {"same"}
    assert package.tensile(EXAMPLES / "tensile_gfx942.yaml").to_pandas()["rank"].min() == 1
    replay = package.tune(replay=recorded_times(opgauge), strategy="exhaustive")
    assert replay.to_pandas().sort_values("time_ms").iloc[0]["size"] == 1

    tuned = package.tune("add", shape=64, impl=scaled_sum, space={"scale": [1, 2]}, max_time=0.01)
    assert tuned["runs"][0]["best"]["params"] == {"scale": 1}
    tuned.save("tuned.json")
    assert repr(package.load("tuned.json")) == repr(package.load(1)) == repr(tuned)
    assert list(package.history().to_pandas()["command"]) == ["tune"]


def test_the_widgets_run_again_and_the_configuration_turns_them_off(opgauge):
    result = package.compare("add", shape=64, impl="native", max_time=0.01)
    controls = Controls(result)
    controls.op.value = "matmul"
    controls.shape.value, controls.dtype.value = "8x4x2", "bfloat16"
    controls.button.click()
    assert "matmul 8x4x2 bfloat16" in controls.page.value
    controls.shape.value = "8x"
    controls.button.click()
    assert "8x" in controls.status.value

    assert set(result._repr_mimebundle_()) == {"text/plain", "text/html", WIDGET}
    opgauge.write("opgauge.yaml", "integration: {jupyter: {widgets: false}}")
    assert set(result._repr_mimebundle_()) == {"text/plain", "text/html"}
    opgauge.write("opgauge.yaml", "integration: {jupyter: {enabled: false}}")
    assert set(result._repr_mimebundle_()) == {"text/plain"}


TRITON_CELL = """
import triton
import triton.language as tl

@triton.jit
def kernel(a, b, out, block: tl.constexpr):
    at = tl.arange(0, block)
    tl.store(out + at, tl.load(a + at) + tl.load(b + at))

def launch(a, b, out):
    kernel[(1,)](a, b, out, 64)

checked = opgauge.compare("add", shape=64, impl=launch, check_only=True)
assert checked.cases[0]["results"][0]["status"] == "ok", checked
"""


def test_the_example_notebook_runs(opgauge, monkeypatch):
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:{os.environ['PATH']}")
    (opgauge.folder / "profile.json").write_bytes((EXAMPLES / "profile.json").read_bytes())
    notebook = nbformat.read(EXAMPLES / "tour.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(TRITON_CELL))
    nbclient.NotebookClient(
        notebook, timeout=300, extra_arguments=["--HistoryManager.enabled=False"]
    ).execute()
    shown = [
        one.data for cell in notebook.cells for one in cell.get("outputs", ()) if "data" in one
    ]
    assert WIDGET in shown[0]
    assert "<iframe" in shown[0]["text/html"]
    assert any("without_epsilon is wrong" in one["text/plain"] for one in shown)


def test_the_fixture_fails_a_wrong_or_a_slow_kernel(opgauge):
    tests = """
        import time
        import numpy as np

        def slow(a, b):
            time.sleep(0.002)
            return np.add(a, b)

        def test_right(assert_kernel):
            assert_kernel("native", "add", shape=64, not_slower_than=slow, threads=1)

        def test_wrong(assert_kernel):
            assert_kernel(np.subtract, "add", shape=64)

        def test_slow(assert_kernel):
            assert_kernel(slow, "add", shape=64, not_slower_than="native", threads=1)
    """
    words = [
        "-m",
        "pytest",
        "-v",
        "-p",
        "opgauge.pytest_plugin",
        opgauge.write("test_own.py", tests),
    ]
    out = subprocess.run([sys.executable, *words], capture_output=True, text=True).stdout
    for expected in (
        "test_right PASSED",
        "test_wrong FAILED",
        "test_slow FAILED",
        "kernel is wrong",
        "confirmed",
    ):
        assert expected in out
