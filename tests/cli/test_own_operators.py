"""--reference: functions, and problem files in the manner of KernelBench and GPU MODE."""

import pytest
from conftest import ROOT, by_label, functions, needs_python, statuses

pytestmark = needs_python


def test_the_example_races_its_reference(opgauge):
    file = ROOT / "examples" / "rmsnorm.py"
    inputs = ["--input=8x512:bfloat16", "--input=512:bf16"]
    [case] = opgauge.compare(
        "rmsnorm", f"--reference={file}", *inputs, *functions(file, "by_norm")
    )["cases"]
    assert statuses(by_label(case)) == {"reference": "ok", "by_norm": "ok"}
    assert (case["shape"], case["dtype"], case["baseline"]) == (
        "8x512,512",
        "bfloat16",
        "reference",
    )
    assert [one["name"] for one in case["inputs"]] == ["x", "weight"]
    assert "flops" not in case
    assert "tflops" not in case["results"][0]


def test_c_and_python_meet_with_integers_ranges_and_arguments(opgauge):
    file = opgauge.write(
        "pick.py",
        """
        import numpy as np

        def pick(table, rows, shift):
            assert rows.min() >= 0 and rows.max() < 10 and 2 <= table.min()
            return table[rows] + table.dtype.type(shift), rows > 4
        """,
    )
    source = opgauge.write(
        "pick.c",
        """
        #include <opgauge/plugin.h>
        int opgauge_run(const opgauge_call* call) {
          const float shift = atof(opgauge_attribute(call, "shift", "0"));
          const int64_t* rows = call->inputs[1].data;
          for (int i = 0; i < 50; ++i) {
            ((float*)call->outputs[0].data)[i] = ((float*)call->inputs[0].data)[rows[i]] + shift;
            ((char*)call->outputs[1].data)[i] = rows[i] > 4;
          }
          return 0;
        }
        """,
    )
    results = opgauge.race(
        f"--reference={file}",
        "--input=10:2..3",
        "--input=50:int64",
        "--arg=shift=0.25",
        f"--impl={source}",
    )
    assert statuses(results) == {"reference": "ok", source: "ok"}


def test_an_input_that_the_reference_changes_is_an_output(opgauge):
    file = opgauge.write(
        "fused.py",
        """
        def reference(x, residual):
            residual += x
            return residual * residual

        def forgets_the_residual(x, residual):
            return (residual + x) ** 2
        """,
    )
    results = opgauge.race(
        "fused",
        f"--reference={file}",
        "--shape=4x9",
        *functions(file, "forgets_the_residual"),
        status=1,
    )
    assert results["reference"]["status"] == "ok"
    assert "the worst: residual[" in results["forgets_the_residual"]["message"]


def test_inputs_stay_in_the_references_domain(opgauge):
    file = opgauge.write(
        "root.py",
        "import numpy as np\ndef root(x): return np.sqrt(x)\n"
        "def checked(x):\n  assert x.min() >= 0\n  return x ** 0.5",
    )
    [case] = opgauge.compare(f"--reference={file}", "--input=99", *functions(file, "checked"))[
        "cases"
    ]
    assert set(statuses(by_label(case)).values()) == {"ok"}
    assert "The inputs are positive" in case["warnings"][0]


def test_a_view_cannot_stand_in_for_a_copy(opgauge):
    file = opgauge.write("flip.py", "def flip(x): return x.T.copy()\ndef view(x): return x.T")
    results = opgauge.race(f"--reference={file}", "--input=8x9", *functions(file, "view"), status=1)
    assert "view of an input, a lazy tensor" in results["view"]["message"]


MODEL = """
    import torch
    from torch import nn

    class {name}(nn.Module):
        def __init__(self, width):
            super().__init__()
            self.linear = nn.Linear(width, width)
            self.norm = nn.BatchNorm1d(width)
            self.dropout = nn.Dropout(0.5)

        def forward(self, x, factor):
            return self.dropout(self.norm(self.linear({first}))) * factor

    batch_size = 1 << 30
    width = 16
    shape = (batch_size, width)

    def get_inputs():
        return [torch.rand(shape), 3.5]

    def get_init_inputs():
        return [width]
    """


def test_a_kernelbench_problem(opgauge):
    problem = opgauge.write("7_Gemm.py", MODEL.format(name="Model", first="x.relu()"))
    opgauge.write("new.py", MODEL.format(name="ModelNew", first="x.clamp(min=0)"))
    opgauge.write("lazy.py", MODEL.format(name="ModelNew", first="x"))
    entries = ["--impl=reference", "--impl=new.py", "--impl=lazy.py", "--continue-on-error"]
    report = opgauge.compare(
        f"--reference={problem}",
        "--shape=batch_size=32",
        "--dtype=float32,bfloat16",
        *entries,
        status=1,
    )
    for case in report["cases"]:
        found = statuses(by_label(case))
        assert (case["op"], found["reference"], found["new.py"]) == ("7_Gemm", "ok", "ok")
        assert "wrong with input0 made of both signs" in found["lazy.py"]
        assert case["warnings"] == ["Dropout is off, since its output is random."]
    refusal = opgauge.run("compare", problem, status=2).stderr
    assert (
        "GiB is available; --shape sets its sizes, which are batch_size=1073741824,width=16"
        in refusal
    )


def test_a_gpu_mode_problem_written_for_cuda(opgauge):
    opgauge.write("set/utils.py", "def make_match_reference(reference, rtol): return reference")
    opgauge.write(
        "set/scale_py/task.py",
        "import dataclasses\n@dataclasses.dataclass\nclass Config:\n  gain: float",
    )
    opgauge.write(
        "set/scale_py/task.yml",
        'tests:\n  - {"size": 31, "seed": 1}\nbenchmarks:\n  - {"size": 64, "seed": 2}',
    )
    opgauge.write(
        "set/scale_py/reference.py",
        """
        import torch
        from task import Config
        from utils import make_match_reference

        def ref_kernel(data):
            x, weights, config, _ = data
            return x * weights["w"] * config.gain

        def generate_input(size, seed):
            generator = torch.Generator(device="cuda")
            generator.manual_seed(seed)
            x = torch.randn(size, size, device="cuda", dtype=torch.float16, generator=generator)
            return x, {"w": torch.randn(size).half().cuda()}, Config(2.0), torch.empty_like(x)

        check_implementation = make_match_reference(ref_kernel, rtol=2e-2)
        """,
    )
    submission = """
        import torch
        from task import Config
        def custom_kernel(data):
            x, weights, config, output = data
            output[{}] = (x * (weights["w"] * config.gain))[{}]
            return output
        """
    opgauge.write("set/scale_py/submission.py", submission.format(":", ":"))
    opgauge.write("elsewhere/even.py", submission.format(":len(x) // 2 * 2", ":len(x) // 2 * 2"))
    cases = opgauge.compare("--reference=set/scale_py")["cases"]
    assert [(case["op"], case["shape"]) for case in cases] == [
        ("scale_py", "size=31,seed=1"),
        ("scale_py", "size=64,seed=2"),
    ]
    assert [statuses(by_label(case)) for case in cases] == [
        {"reference": "ok", "submission": "ok"}
    ] * 2
    assert cases[0]["warnings"] == ["The problem's own check is that of --rtol 2e-2."]
    results = opgauge.race(
        "--reference=set/scale_py/task.yml", "--shape=tests", "--impl=e=elsewhere/even.py", status=1
    )
    assert "31 of 961 elements of out were never written" in results["e"]["message"]


@pytest.mark.parametrize(
    ("body", "arguments", "words"),
    [
        ("return x", [], "give each input (x)"),
        ("return x", ["--input=4", "--input=4"], "the reference raised TypeError"),
        ("return 1 / 0", ["--input=4"], "ref.py, line 2"),
        ("return None", ["--input=4"], "returns nothing, and changes no input"),
        ("return 'text'", ["--input=4"], "returns a str"),
        ("return x * np.random.rand()", ["--input=4"], "other results for the same inputs"),
        ("return x * 1j", ["--input=4"], "returns complex64"),
        ("return x[x > 0]", ["--input=400"], "other shapes for other values"),
        ("return x", ["--input=4x"], "An input is SHAPE[:TYPE][:LOW..HIGH]"),
        ("return x", ["--input=4:flaot16"], "did you mean 'float16'?"),
        ("return x", ["--input=4:uint8:-1..9"], "uint8 cannot be drawn"),
        ("return x", ["--input=4:float16", "--dtype=float32"], "each --input has one"),
        ("return x", ["--input=4", "--in-place=1"], "numbered 0 to 0"),
        ("return x", ["--input=999999x999999"], "GiB is available"),
        ("return x", ["--input=4", "--reference=reg.py"], "did you mean 'ref.py'?"),
        ("return x", ["--input=4", "--reference=ref.c"], "must be Python"),
    ],
)
def test_a_definition_that_cannot_be_used_is_the_users_mistake(opgauge, body, arguments, words):
    opgauge.write("ref.py", f"def f(x):\n  {body}\nimport numpy as np")
    assert (
        words in opgauge.run("compare", "mine", "--reference=ref.py", *arguments, status=2).stderr
    )
