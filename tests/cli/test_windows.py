"""Convolution and pooling: oneDNN as a second opinion on the reference, and users' kernels."""

import pytest
from conftest import ROOT

pytestmark = pytest.mark.usefixtures("without_python")

CONVOLUTIONS = [
    "n=2,c=16,h=9,w=11,k=24,window=3,pad=1,bias=1",
    "c=6,h=12,w=13,k=9,groups=3,window=3x2,stride=2x1,dilation=2,pad_left=1x0,pad_right=2",
    "c=16,h=9,w=9,k=16,groups=16,window=3,stride=2,pad=1,bias=1",
    "c=16,h=8,w=8,k=16,window=1,stride=2",
]

POOLINGS = [
    ("pool2d", "n=2,c=19,h=11,w=20,window=3,stride=2,pad=1,ceil_mode=1"),
    ("pool2d", "c=8,h=9,w=9,window=2x3,dilation=2,stride=1,index=1"),
    ("pool2d", "c=8,h=9,w=9,window=2,ceil_mode=1,reduce=avg"),
    ("pool2d", "c=8,h=9,w=9,window=3,stride=2,pad=1,reduce=sum,out_type=bf16"),
    ("pool3d", "c=9,d=5,h=6,w=7,window=3,stride=2,pad=1,reduce=avg"),
    ("pool3d", "c=9,d=5,h=6,w=7,window=2,pad_left=1,reduce=avg,count_include_pad=0"),
]


def in_both_layouts(shape):
    return [f"--shape={shape},layout={layout}" for layout in ("nchw", "nhwc")]


def statuses(case):
    return {one["impl"]: one["status"] for one in case["results"]}


@pytest.fixture
def onednn(opgauge):
    if opgauge.race_add("onednn")["onednn"]["status"] != "ok":
        pytest.skip("oneDNN is not installed")


@pytest.mark.parametrize("shape", CONVOLUTIONS)
def test_every_route_of_onednn_convolves_rightly(opgauge, onednn, shape):
    arguments = ["--impl=native", "--impl=onednn"]
    for route in ("plain", "packed-weights", "blocked", "channels-last"):
        arguments += [f"--impl={route}=onednn", f"--param={route}:route={route}"]
    for case in opgauge.compare("conv2d", *in_both_layouts(shape), *arguments)["cases"]:
        assert statuses(case)["native"] == statuses(case)["onednn"] == "ok"


def test_sixteen_bit_convolutions_are_right_and_blas_declines(opgauge):
    report = opgauge.compare("conv2d", "--shape", CONVOLUTIONS[0], "--dtype=fp16,bf16")
    for case in report["cases"]:
        for impl, status in statuses(case).items():
            assert status == ("ok" if impl in ("native", "onednn") else "unsupported")


@pytest.mark.parametrize(("op", "shape"), POOLINGS)
def test_onednn_pools_rightly(opgauge, onednn, op, shape):
    report = opgauge.compare(op, *in_both_layouts(shape), "--impl=onednn", "--impl=native")
    for case in report["cases"]:
        assert set(statuses(case).values()) == {"ok"}
        assert ("not checked" in case["results"][0].get("message", "")) == ("index" in shape)


@pytest.mark.parametrize(
    "options", ["reduce=min", "reduce=avg,pad=1,stride=2,ceil_mode=1", "compute_type=float64"]
)
def test_onednn_declines_what_it_would_get_wrong(opgauge, onednn, options):
    shape = f"--shape=c=4,h=8,w=8,window=3,{options}"
    case = opgauge.compare("pool2d", shape, "--impl=onednn", "--impl=native")["cases"][0]
    assert statuses(case) == {"onednn": "unsupported", "native": "ok"}


def test_the_example_pools_in_both_layouts(opgauge):
    shape = "n=2,c=3,h=9,w=8,window=3x2,stride=2x1,dilation=1x2,pad_left=1x0,ceil_mode=1,index=1"
    report = opgauge.compare(
        "pool2d", *in_both_layouts(shape), f"--impl=mine={ROOT}/examples/max_pool.c"
    )
    assert [statuses(case) for case in report["cases"]] == [{"mine": "ok"}] * 2


@pytest.mark.parametrize(
    ("right", "wrong", "words"),
    [
        ("= where;", "= where + 1;", "index[0, 0, 0, 0] is"),
        ("if (index != NULL)", "if (0)", "of index were never written"),
    ],
)
def test_a_users_index_is_checked_under_any_label(opgauge, right, wrong, words):
    source = (ROOT / "examples" / "max_pool.c").read_text()
    assert right in source
    opgauge.write("pool.c", source.replace(right, wrong))
    report = opgauge.compare(
        "pool2d", "--shape=c=1,h=2,w=2,window=2,index=1", "--impl=onednn=pool.c", status=1
    )
    assert words in report["cases"][0]["results"][0]["message"]
