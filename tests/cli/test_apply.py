"""opgauge.kernel and opgauge.apply, which run implementations in this very process."""

import json

import pytest
from conftest import PROGRAM, needs_python

torch = pytest.importorskip("torch")
F = torch.nn.functional

pytestmark = [needs_python, pytest.mark.usefixtures("package")]


@pytest.fixture
def api(opgauge, monkeypatch):
    monkeypatch.chdir(opgauge.folder)
    for name, value in (opgauge.env | {"OPGAUGE_PROGRAM": str(PROGRAM)}).items():
        monkeypatch.setenv(name, value)
    import opgauge as package

    torch.manual_seed(0)
    return package


def close(got, wanted):
    torch.testing.assert_close(got, wanted, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("impl", ["native", "onednn", "openblas", "torch", "numpy"])
def test_a_back_end_multiplies_tensors_of_any_layout(api, impl):
    a, weight, bias = torch.randn(9, 33), torch.randn(17, 33), torch.randn(18)[1:]
    linear = api.kernel("matmul", "9x17x33,trans=NT,bias=1", impl)
    first = linear(a, weight.t(), bias.clone())
    assert linear.copies == 0
    close(linear(2 * a, weight.t().contiguous(), bias), F.linear(2 * a, weight, bias))
    assert linear.copies == 2
    close(first, F.linear(a, weight, bias))


def test_a_users_source_and_functions_run(api, opgauge):
    opgauge.write(
        "with_torch.py", "import torch\ndef add(a, b, out, scale): torch.add(a, b * scale, out=out)"
    )
    opgauge.write("with_numpy.py", "def add(a, b): return a + b.astype(a.dtype)")
    a, b = torch.randn(4, 25), torch.randn(4, 25)
    for impl in (opgauge.add_kernel(), "with_numpy.py"):
        close(api.kernel("add", (4, 25), impl)(a, b), a + b)
    close(api.kernel("add", (4, 25), "with_torch.py", params={"scale": 2})(a, b), a + 2 * b)
    narrow = api.kernel("add", (4, 25), dtype=torch.bfloat16)
    close(narrow(a.bfloat16(), b.bfloat16()), a.bfloat16() + b.bfloat16())


def test_what_does_not_fit_is_refused(api, opgauge):
    add = api.kernel("add", 8, opgauge.add_kernel(then='return opgauge_say(call, 1, "no");'))
    with pytest.raises(ValueError, match=r"b must be \(\(8,\)"):
        add(torch.ones(8), torch.ones(9))
    with pytest.raises(api.OpgaugeError, match=r"kernel\.c: no"):
        add(torch.ones(8), torch.ones(8))
    with pytest.raises(api.OpgaugeError, match="has no softmax"):
        api.kernel("softmax", 8)


CASES = {
    "matmul m=10,n=6,k=8,trans=NT,bias=1": lambda t: F.linear(t["x"], t["w"], t["b"]),
    "matmul m=5,n=5,k=8,batch=2,trans=NT": lambda t: t["x"] @ t["x"].transpose(1, 2),
    "conv2d c=4,h=9,w=9,k=6,window=3,stride=2,pad=1": lambda t: F.conv2d(
        t["image"], t["taps"], None, 2, 1
    ),
    "pool2d c=4,h=9,w=9,window=3,stride=2,pad=1": lambda t: torch.nn.MaxPool2d(3, 2, 1)(t["image"]),
    "pool2d c=4,h=9,w=9,window=2,reduce=avg": lambda t: F.avg_pool2d(t["image"], 2),
    "add 2x5x8": lambda t: t["x"] + t["x"],
    "layernorm 2x5x8": lambda t: F.layer_norm(t["x"], (8,), t["w"][0], t["w"][1]),
    "softmax 2x5x8": lambda t: t["x"].softmax(-1),
    "gelu 2x5x8": lambda t: F.gelu(t["x"]),
    "attention 1x4x9x9,causal=1": lambda t: F.scaled_dot_product_attention(
        *[t["image"]] * 3, is_causal=True
    ),
}
NEAR_MISSES = [
    lambda t: F.linear(t["x"], t["w"]),
    lambda t: F.conv2d(t["image"], t["taps"], None, 2, 0),
    lambda t: F.conv2d(t["image"], t["taps"], padding="same"),
    lambda t: F.max_pool2d(t["image"], 3, 2, 1, ceil_mode=True),
    lambda t: torch.add(t["x"], t["x"], alpha=2),
    lambda t: t["x"] + 1,
    lambda t: t["x"].double() + t["x"].double(),
    lambda t: t["x"].softmax(0),
    lambda t: F.gelu(t["x"], approximate="tanh"),
    lambda t: F.layer_norm(t["x"], (8,), t["w"][0], t["w"][1], 0.5),
    lambda t: F.scaled_dot_product_attention(*[t["image"]] * 3, is_causal=True, scale=1),
    lambda t: F.linear(t["x"], t["w"].clone().requires_grad_(), t["b"]),
]


def test_winners_take_their_own_calls_and_no_others(api, opgauge):
    def row(title):
        op, shape = title.split()
        what = "native" if op in ("matmul", "conv2d", "pool2d", "add") else "torch"
        best = {"what": what, "parameters": {}, "speedup": 2}
        return {"op": op, "shape": shape, "dtype": "float32", "pass": "forward", "best": best}

    cases = [*map(row, CASES), row("aten::tanh 8:float32")]
    result = {"environment": {"device": "cpu", "threads": 1}, "projection": {"cases": cases}}
    winners = api.apply(opgauge.write("result.json", json.dumps(result)))
    shapes = {"x": (2, 5, 8), "w": (6, 8), "b": (6,), "image": (1, 4, 9, 9), "taps": (6, 4, 3, 3)}
    tensors = {name: torch.randn(shape) for name, shape in shapes.items()}
    calls = [*CASES.values(), *NEAR_MISSES]
    with winners:
        applied = [call(tensors) for call in calls]
    close(applied, [call(tensors) for call in calls])
    assert winners.calls == {f"{title} float32": 1 for title in CASES}
    assert winners.unapplied == ["aten::tanh 8:float32 float32"]


def test_a_function_in_a_race_may_use_a_kernel(opgauge):
    source = """
        import functools, opgauge, torch
        made = functools.cache(lambda: opgauge.kernel("add", "4x25"))
        def add(a, b): return made()(a, b)
        """
    results = opgauge.race_add(
        opgauge.write("nested.py", source), more=["--threads=1", "--timeout=20"]
    )
    assert results["nested.py"]["status"] == "ok"
