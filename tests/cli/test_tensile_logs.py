"""Sizes from the logs of hipBLASLt and rocBLAS."""

import gzip

import pytest
from test_tensile import files_of, refusal, report, settings_file


def command(m=512, n=64, k=256, more="", **types):
    types = {"a": "f16_r", "b": "f16_r", "c": "f16_r", "d": "f16_r", "compute": "f32_r", **types}
    words = " ".join(f"--{name}_type {value}" for name, value in types.items())
    return (
        f"hipblaslt-bench --api_method c -m {m} -n {n} -k {k} --lda {k}  --alpha -1.000000 "
        f"--transA T --transB N --batch_count 1  {words} {more}\n"
    )


RECORD = (
    "function: matmul, M: 512, N: 64, K: 256, transA: T, transB: N, batch_count: 1, , "
    "a_type: f16_r, b_type: f16_r, c_type: f16_r, d_type: f16_r, compute_type: c_f32_r, "
    "bias_vector: false, bias_type: f32_r, activation_type: none, call_count: 3"
)


def from_log(opgauge, text, *options):
    (opgauge.folder / "calls.log").write_bytes(text.encode() if isinstance(text, str) else text)
    return report(opgauge, "--from=calls.log", "--arch=gfx942", *options)


def problems(result):
    return [(one["problem_type"], one["size"], one["calls"]) for one in result["sizes"]]


@pytest.mark.parametrize(
    "text",
    [
        command() * 3,
        f"loading\n[rank0]: {command()}# {command()}50%|##\r{command().strip()}{command()}",
        (command() * 3).replace(" --transA", " \\\n  --transA").replace("count 1", "count=1"),
        (command() * 3).replace("\n", "\r\n").encode("utf-16"),
        gzip.compress((command() * 3).encode(), mtime=0),
        "hipblaslt-bench -m 512 -n 64 -k 256 --transA T\n" * 3,
        f"- {{ {RECORD} }}",
        f"- {{{RECORD}}}\n".replace(", a_type", ",\n  a_type"),
        f"- {RECORD}\n".replace(", , ", ", ").replace(", ", "\n  "),
    ],
    ids=["lines", "mixed", "continued", "utf16", "gzip", "typed", "record", "wrapped", "block"],
)
def test_each_form(opgauge, text):
    result = from_log(opgauge, text)
    assert problems(result) == [("HHS_TN", [512, 64, 1, 256], 3)]
    assert result["warnings"] == []


def test_rocblas_in_both_forms(opgauge):
    types = 'a_type: "bf16_r", b_type: "bf16_r", c_type: "f32_r", d_type: "f32_r"'
    log = f"""\
        ./rocblas-bench -f gemm -r f64_r --transposeA N --transposeB T -m 1 -n 2 -k 3 --alpha 1
        ./rocblas-bench -f gemm_strided_batched_ex --transposeA C -m 4 -n 5 -k 6 --batch_count 7 \
            --a_type i8_r --b_type i8_r --c_type i32_r --d_type i32_r --compute_type i32_r --flags 0
        ./rocblas-bench -f gemm -m 9 -n 9 -k 9 --math_mode 1
        ./rocblas-bench -f gemv -r f32_r -m 10 -n 10
        - {{ rocblas_function: "rocblas_gemm_ex", {types}, compute_type: "f32_r", transA: 'T', \
            transB: 'N', M: 8, N: 9, K: 10, flags: none, call_count: 600 }}
        - {{ rocblas_function: "rocblas_dgemm", transB: 'T', M: 1, N: 2, K: 3, call_count: 4 }}
        - {{ rocblas_function: "rocblas_sgemmt", N: 2, K: 3, call_count: 4 }}
    """
    result = from_log(opgauge, log, "--target=tensile-4.44")
    assert sorted(problems(result)) == [
        ("BSS_TN", [8, 9, 1, 10], 600),
        ("DDD_NT", [1, 2, 1, 3], 5),
        ("I8II_TN", [4, 5, 7, 6], 1),
        ("XSS_NN", [9, 9, 1, 9], 1),
    ]
    assert result["warnings"] == ["calls.log: left out 2 lines of other functions"]


def test_equal_sizes_are_never_merged_across_types_or_epilogues(opgauge):
    variants = {
        "F8HS_TN": command(a="f8_r", b="f8_r"),
        "F8B8HS_TN": command(a="f8_r", b="bf8_r"),
        "F8HS_TN bias=S": command(a="f8_r", b="f8_r", more="--bias_vector --bias_type f32_r"),
        "F8HS_TN scaleAB": command(a="f8_r", b="f8_r", more="--scaleA --scaleB"),
        "F8HS_TN scaleAB=vector": command(a="f8_r", b="f8_r", more="--scaleA 2 --scaleB 2"),
        "HHS_TN": command(),
        "HHS_NN": command().replace("--transA T", "--transA N"),
        "HHS_TN B=F8": command(b="f8_r", compute="f32_f16_r"),
        "HHS_TN gelu": command(more="--activation_type gelu"),
        "HHS_TN relu": command(more="--activation_type relu"),
    }
    result = from_log(opgauge, "".join(variants.values()), "--output-dir=run")
    assert sorted(one["problem_type"] for one in result["sizes"]) == sorted(variants)
    names = [config["problem_type"] for config in result["configs"]]
    files = dict(zip(names, files_of(opgauge, result), strict=True))
    assert len({file.text.partition("Global")[2] for file in files.values()}) == len(variants)
    assert files["F8HS_TN bias=S"].lists["BiasTypeArgs"] == ["S"]
    assert "UseBias" not in files["F8HS_TN"].text
    assert "[[Enum: gelu]]" in files["HHS_TN gelu"].text


def test_calls_weigh_the_problems(opgauge):
    large, small = command(4096, 4096, 4096), command(64, 64, 64)
    assert [size[0] for _, size, _ in problems(from_log(opgauge, small + large))] == [4096, 64]
    result = from_log(opgauge, large + small * 1000, "--top=1")
    assert problems(result) == [("HHS_TN", [64, 64, 1, 64], 1000)]
    assert 0.8 < result["sizes"][0]["time_share"] < 1
    assert "--top left out 1 problem" in result["warnings"][0]


def test_logs_add_up_under_the_settings(opgauge):
    log = opgauge.write("one.log", command())
    settings = settings_file(opgauge, MAX_NUM_MI_PER_SIZE=2)
    result = report(opgauge, settings, "--from", log, "--from", log)
    assert problems(result) == [("HHS_TN", [512, 64, 1, 256], 2)]
    assert len(result["sizes"][0]["candidates"]) == 2
    assert "take the place of" in result["warnings"][0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (command(m="many"), "line 2: m: expected a whole number"),
        (command(k=0), "line 2: k: expected a whole number"),
        (command()[:100] + "\n", "line 2: a_type is missing"),
        (command(more="-m 7"), "line 2: m has two values"),
        (command(a="f4_r"), "line 2: a_type: the type 'f4_r' is not supported"),
        (command(c="f32_r"), "line 2: c_type and d_type differ"),
        (command(more="--scaleA 3"), "line 2: scalea: scaling by blocks"),
        (command(more="--activation_type x]]"), "line 2: unknown activation"),
        (f"- {{ {RECORD[:-2]}\n", "line 2: the record is cut short"),
        (command(more="--activation_type clamp"), "hipblaslt-0.12 has no activation clamp"),
        (command(c="f64_r", d="f64_r"), "left out 1 problem of HDS_TN"),
    ],
)
def test_an_unusable_call_is_located_and_the_rest_is_used(opgauge, line, cause):
    result = from_log(opgauge, command() + line + command())
    assert problems(result) == [("HHS_TN", [512, 64, 1, 256], 2)]
    (warning,) = result["warnings"]
    assert cause in warning


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "it has no GEMM call"),
        ("hello\n" + command(m=-1), "line 2: m: expected"),
        ("a\n" + "x" * (3 << 20), "line 2: longer than 1 MiB"),
        ("DataType: H\n", "this is a settings file"),
    ],
    ids=["empty", "all bad", "long", "settings"],
)
def test_a_useless_log(opgauge, text, message):
    log = opgauge.write("calls.log", text)
    assert f"calls.log: {message}" in refusal(opgauge, "--from", log, "--arch=gfx942")
