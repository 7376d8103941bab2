"""Python implementations of the built-in operators, and the torch and numpy back ends."""

import json
import os
import subprocess
import sys

import pytest
from conftest import ROOT, by_label, functions, needs_python, statuses
from test_faults import is_alive, wait_until

pytestmark = needs_python


def test_each_file_gets_the_tensors_of_what_it_imports_without_a_copy(opgauge):
    check = """
        def add(a, b):
            assert type(a).__name__ == "{}"
            address = a.data_ptr() if hasattr(a, "data_ptr") else a.ctypes.data
            for line in open("/proc/self/maps"):
                start, end = (int(one, 16) for one in line.split()[0].split("-"))
                assert not start <= address < end or "memfd:opgauge" in line
            return a + b
        """
    opgauge.write("plain.py", check.format("ndarray"))
    opgauge.write("package/__init__.py", "")
    opgauge.write("package/inner.py", check.format("Tensor") + "import torch")
    entries = ["plain.py", "package.inner:add", "package/inner.py:add", "torch:add", "operator:add"]
    example = str(ROOT / "examples" / "add.py")
    assert set(statuses(opgauge.race_add(*entries, example, opgauge.add_kernel())).values()) == {
        "ok"
    }


def test_parameters_and_outputs_reach_those_who_take_them(opgauge):
    file = opgauge.write(
        "ways.py",
        """
        import numpy as np

        def typed(a, b, *, block, scale, name, fused, tile, threads):
            assert (block, scale, name, fused, tile, threads) == (8, 0.5, "fast", True, (2, 3), 1)
            return a + b

        def with_out(a, b, out):
            np.add(a, b, out=out)

        def with_third(a, b, c):
            c[...] = a + b

        def strict(a, b, block=1):
            return a + b
        """,
    )
    results = opgauge.race(
        *(
            "add",
            "--shape=5",
            "--threads=1",
            *functions(file, "typed", "with_out", "with_third", "strict"),
        ),
        *(
            "--param=typed:block=8,scale=0.5,name=fast,fused=true,tile=(2,3)",
            "--param=strict:blok=2",
        ),
        status=1,
    )
    assert statuses(results) == dict.fromkeys(["typed", "with_out", "with_third"], "ok") | {
        "strict": "failed: has no parameter 'blok'; did you mean 'block'? (choices: block)"
    }


def test_a_declared_in_place_operator(opgauge):
    file = opgauge.write(
        "place.py",
        """
        def returns_it(a, b):
            a += b
            return a

        def returns_nothing(a, b):
            a += b

        def takes_the_other(a, b):
            b += a
            return b
        """,
    )
    entries = functions(file, "returns_it", "returns_nothing", "takes_the_other")
    results = opgauge.race(
        "add", "--shape=33", "--in-place=0", "--impl=numpy", *entries, "--impl=native", status=1
    )
    assert list(statuses(results).values()) == [
        "ok",
        "ok",
        "ok",
        "wrong: changed its input b",
        "unsupported: does not run in place",
    ]


def test_windows_come_as_keywords_and_an_index_as_a_second_output(opgauge):
    file = opgauge.write(
        "windows.py",
        """
        import torch.nn.functional as F

        def pool2d(x, kernel_size, stride, padding):
            return F.max_pool2d(x, kernel_size, stride, padding, return_indices=True)

        def conv2d(x, weight, bias, stride, padding, dilation, groups):
            return F.conv2d(x, weight, bias, stride, padding, dilation, groups)
        """,
    )
    sizes = "--shape=c=4,h=9,w=8,window=3,stride=2,pad=1,layout=nhwc"
    assert statuses(opgauge.race("pool2d", f"{sizes},index=1", f"--impl=f={file}")) == {"f": "ok"}
    results = opgauge.race(
        "conv2d", f"{sizes},k=6,groups=2", f"--impl=f={file}", "--impl=F=torch.nn.functional:conv2d"
    )
    assert statuses(results) == {"f": "ok", "F": "ok"}


def test_a_returned_tensor_lands_where_the_last_one_was(opgauge):
    file = opgauge.write(
        "places.py",
        """
        import torch
        places = set()

        def add(a, b):
            c = a + b
            places.add(c.data_ptr())
            assert len(places) == 1, places
            return c
        """,
    )
    assert statuses(opgauge.race("add", "--shape=512x512", f"--impl=f={file}")) == {"f": "ok"}


def test_faults_are_named_with_their_place(opgauge):
    file = opgauge.write(
        "faults.py",
        """\
        import os, signal, sys, time
        def raises(a, b):
            raise ValueError("no tile")
        def crashes(a, b):
            print("last words")
            os.kill(os.getpid(), signal.SIGSEGV)
        def hangs(a, b):
            time.sleep(60)
        def exits(a, b):
            sys.exit(0)
        def declines(a, b):
            raise NotImplementedError("only even sizes")
        def misshapen(a, b):
            return (a + b).T
        def forgets(a, b):
            a + b
        """,
    )
    opgauge.write("broken.py", "def add(a, b:\n")
    opgauge.write("needy.py", "import no_such_library\n")
    expected = {
        "raises": "failed: raised ValueError: no tile\n" + f"{opgauge.folder}/faults.py, line 3",
        "crashes": "crashed: was killed by SIGSEGV (Segmentation fault) in a call; "
        "its last output:\nlast words",
        "hangs": "timeout: timed out after 1 s in a call",
        "exits": "failed: raised SystemExit",
        "declines": "unsupported: raised NotImplementedError: only even sizes",
        "misshapen": "wrong: returned c with the shape (25, 4), expected (4, 25)",
        "forgets": "wrong: returned nothing, expected 1 tensor",
        "raise_s": "failed: has no 'raise_s'; did you mean 'raises'?",
    }
    more = [*functions(file, *expected), "--timeout=1"]
    found = statuses(opgauge.race_add("numpy", file, "broken.py", "needy.py", more=more, status=1))
    expected |= {
        "numpy": "ok",
        file: "failed: has no function called add; name one",
        "broken.py": "failed: raised SyntaxError",
        "needy.py": "failed: raised ModuleNotFoundError: No module named 'no_such_library' under",
    }
    assert {name: found[name][: len(start)] for name, start in expected.items()} == expected


def test_a_first_call_that_compiles_is_reported_apart(opgauge):
    file = opgauge.write(
        "late.py",
        """
        import functools, time
        compile_once = functools.cache(lambda: time.sleep(0.2))

        def add(a, b):
            compile_once()
            return a + b
        """,
    )
    result = opgauge.race_add(file)[file]
    assert result["p95_ms"] < 200 <= result["first_call_ms"]


@pytest.mark.parametrize(
    ("op", "dtypes", "shapes"),
    [
        ("add", "float32,bfloat16", ["3x1x5+4x1"]),
        (
            "matmul",
            "float32,float16,int8,float8_e4m3",
            ["5x8x16", "5x7x33,batch=2,trans=TT,bias=1"],
        ),
        (
            "conv2d",
            "float32,bfloat16",
            [
                "n=2,c=4,h=9,w=8,k=6,window=3x2,stride=2,dilation=1x2,"
                "pad_left=1,pad_right=0,groups=2,bias=1,layout=nhwc"
            ],
        ),
        (
            "pool2d",
            "float16",
            [
                "c=3,h=9,w=8,window=3,stride=2,pad=1,reduce=min,index=1,ceil_mode=1",
                "c=3,h=9,w=8,window=3,stride=2,pad=1,reduce=avg,ceil_mode=1,out_type=float32",
            ],
        ),
        ("pool3d", "float32", ["c=2,d=5,h=6,w=7,window=3,pad=1,reduce=avg,count_include_pad=0"]),
    ],
)
def test_the_torch_and_numpy_back_ends_are_right(opgauge, op, dtypes, shapes):
    arguments = [
        op,
        f"--dtype={dtypes}",
        "--impl=torch",
        "--impl=numpy",
        *(f"--shape={one}" for one in shapes),
    ]
    for case in opgauge.compare(*arguments)["cases"]:
        assert statuses(by_label(case)) == {"torch": "ok", "numpy": "ok"}, case["shape"]


def test_a_python_without_the_libraries_harms_nothing(opgauge):
    subprocess.run(
        [sys.executable, "-m", "venv", "--without-pip", opgauge.folder / "bare"], check=True
    )
    results = opgauge.race_add("native", "torch", "numpy", more=["--python=bare"])
    assert [one["status"] for one in results.values()] == ["ok", "unsupported", "unsupported"]
    assert "bare/bin/python" in results["torch"]["message"]
    assert "torch" not in opgauge.race("add", "--shape=4", env={"VIRTUAL_ENV": "bare"})
    listed = json.loads(opgauge.run("list", "--format=json", "--python=bare").stdout)["backends"]
    assert [one["available"] for one in listed if one["name"] in ("native", "torch")] == [
        True,
        False,
    ]
    assert "neither a program" in opgauge.run("compare", "add", "--python=absent", status=2).stderr


def test_no_python_process_outlives_kill_9(opgauge):
    file = opgauge.write(
        "stuck.py",
        """
        import os, time
        def add(a, b):
            siblings = open(f"/proc/{os.getppid()}/task/{os.getppid()}/children").read()
            open("pids.new", "w").write(siblings)
            os.rename("pids.new", "pids")
            time.sleep(60)
        """,
    )
    if not os.access(f"/proc/self/task/{os.getpid()}/children", os.R_OK):
        pytest.skip("this kernel does not list a process's children")
    process = opgauge.start("compare", "add", "--shape=4", "--impl=numpy", f"--impl={file}")
    wait_until((opgauge.folder / "pids").exists)
    pids = (opgauge.folder / "pids").read_text().split()
    process.kill()
    process.communicate()
    assert len(pids) == 3, "two workers and their server"
    wait_until(lambda: not any(map(is_alive, pids)))
