"""A race checks an output dozens of times, so a rare chance must not decide its verdict."""

import numpy as np
import pytest
from conftest import needs_python

pytestmark = [needs_python, pytest.mark.usefixtures("package")]

VALUES = {
    "normal": lambda chance, count: chance.normal(size=count),
    "positive": lambda chance, count: chance.uniform(size=count),
    # Short sums of these are often exact.
    "on_a_grid": lambda chance, count: chance.integers(-(2**24), 2**24, count) / 2**24,
}


@pytest.fixture
def chance(monkeypatch):
    """Seeded, and so are the appeal's neighbours."""
    seeded = np.random.default_rng(0)
    monkeypatch.setattr(np.random, "default_rng", lambda: seeded)
    return seeded


def is_refused(kernel, reference, x):
    from opgauge.problems.appeal import Appeal
    from opgauge.problems.tolerance import Expectation, Precision
    from opgauge.tensors import Spec, nudge

    def run(inputs, wide=False, noise=(0,)):
        values = inputs[0].astype("float64" if wide else x.dtype)
        return reference(nudge(values, noise[0])).reshape(1)

    spec = Spec.row_major("out", x.dtype.name, (1,))
    precision = Precision.of([Spec.row_major("x", x.dtype.name, x.shape)], [spec], is_wide=True)
    expected = Expectation(spec, run([x], wide=True), run([x]), precision, None)
    got = kernel(x).reshape(1)
    finding = expected.judge(got, expected.limits(None, None))
    return finding is not None and Appeal(expected, [x], run).hear(finding, got) is not None


@pytest.mark.parametrize(
    ("dtype", "values", "count"),
    [
        ("float32", "normal", 2048),
        ("float32", "positive", 2048),
        ("float32", "on_a_grid", 16),
        ("float64", "normal", 2048),
    ],
)
def test_a_plain_loop_gives_a_right_sum(chance, dtype, values, count):
    draws = (VALUES[values](chance, count).astype(dtype) for _ in range(2000))
    assert sum(is_refused(lambda x: x.cumsum()[-1], np.sum, x) for x in draws) == 0


@pytest.mark.parametrize(
    ("kernel", "reference", "least"),
    [
        (lambda x: x[:-1].sum(), np.sum, 100),
        (lambda x: x.astype("float16").sum(dtype="float32"), np.sum, 90),
        (lambda x: x.max() * np.float32(1 + 2**-18), np.max, 100),
    ],
    ids=["a_dropped_term", "ten_bits", "an_inexact_maximum"],
)
def test_one_wrong_number_is_refused(chance, kernel, reference, least):
    draws = (chance.normal(size=2048).astype("float32") for _ in range(100))
    assert sum(is_refused(kernel, reference, x) for x in draws) >= least


@pytest.mark.usefixtures("chance")
def test_a_tie_gives_no_room_for_an_answer_far_from_its_members():
    def place_of_maximum(x):
        return x.dtype.type(1 + x.argmax())

    tied = np.ones(2, "float32")
    assert not is_refused(lambda _: np.float32(2), place_of_maximum, tied)
    assert is_refused(lambda _: np.float32(3), place_of_maximum, tied)
