"""--input FILE, in each format."""

import pickle

import numpy as np
import pytest
import safetensors.torch
import torch
from conftest import by_label, functions, needs_python, statuses

pytestmark = needs_python

X = np.array([[1.5, -2.25, 3], [4, 5.5, -6.75]], np.float32)
W = np.array([0.5, 2, -1.25], np.float32)

# Its first call must see the files' own values.
OPERATOR = """
    import numpy as np
    seen = []

    def scale(x, w):
        return x * w

    def witness(x, w):
        if not seen:
            seen.append(open("seen", "a").write(f"{x.dtype} {x.tolist()} {w.tolist()}\\n"))
        return x * w

    def remembers(x, w):
        seen.append(x * w)
        return seen[min(len(seen), 20) - 1]
    """


@pytest.fixture
def files(opgauge):
    folder = opgauge.folder
    np.save(folder / "x.npy", np.asfortranarray(X.astype(">f4")))
    np.save(folder / "w.npy", W)
    np.savez_compressed(folder / "named.npz", w=W, x=X)
    np.savez(folder / "ordered.npz", X, W)
    tensors = {"w": torch.from_numpy(W), "x": torch.from_numpy(X)}
    torch.save(tensors, folder / "both.pt")
    safetensors.torch.save_file(tensors, folder / "both.safetensors")
    narrow = {"p": tensors["x"].bfloat16(), "q": tensors["w"].bfloat16()}
    safetensors.torch.save_file(narrow, folder / "narrow.safetensors")
    opgauge.write("op.py", OPERATOR)
    return opgauge


@pytest.mark.parametrize(
    ("inputs", "dtype"),
    [
        (["x.npy", "w.npy"], "float32"),
        (["named.npz"], "float32"),
        (["ordered.npz"], "float32"),
        (["both.pt:x", "both.safetensors:w"], "float32"),
        (["narrow.safetensors:p", "narrow.safetensors:q"], "bfloat16"),
    ],
)
def test_the_values_arrive_and_still_cannot_be_remembered(files, inputs, dtype):
    entries = [*functions("op.py", "witness", "remembers"), *(f"--input={one}" for one in inputs)]
    found = statuses(files.race("scale", "--reference=op.py", *entries, status=1))
    assert found["witness"] == "ok"
    assert "remembered result" in found["remembers"]
    first = (files.folder / "seen").read_text().splitlines()[0]
    assert first == f"{dtype} {X.tolist()} {W.tolist()}"


def test_files_feed_a_built_in_operator_even_if_all_values_are_positive(opgauge):
    random = np.random.default_rng(1)
    np.savez(
        opgauge.folder / "ab.npz",
        a=random.random((9, 20000), "f"),
        b=random.random((20000, 7), "f"),
    )
    opgauge.write("opgauge.yaml", "benchmark: {input_mode: file, dtypes: [float16]}")
    [case] = opgauge.compare("matmul", "--input=ab.npz", "--impl=native", "--impl=numpy")["cases"]
    assert (case["shape"], case["dtype"]) == ("9x7x20000", "float32")
    assert statuses(by_label(case)) == {"native": "ok", "numpy": "ok"}
    assert "name the files with --input" in opgauge.run("compare", "matmul", status=2).stderr


def test_inputs_give_a_convolution_its_sizes(opgauge):
    inputs = ["--input=2x4x9x9:float16", "--input=6x2x3x3:float16", "--input=6:float16"]
    [case] = opgauge.compare("conv2d", *inputs, "--shape=pad=1", "--impl=native")["cases"]
    assert case["shape"] == "n=2,c=4,h=9,w=9,k=6,window=3,stride=1,pad=1,groups=2,bias=1"
    error = opgauge.run("compare", "matmul", "--input=4x5", "--input=6x7", status=2).stderr
    assert (
        "takes 4x5:float32 and 5x7:float32, but --input gives 4x5:float32 and 6x7:float32" in error
    )


class Touches:
    def __reduce__(self):
        return open, ("ran", "w")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("code.pt", "only weights are loaded"),
        ("code.npy", "it is damaged, or of another kind"),
        ("pickle.npy", "NumPy did not write it"),
        ("cut.npy", "it is damaged"),
        ("cut.safetensors", "needs 24 bytes"),
        ("huge.safetensors", "its header claims"),
        ("complex.npy", "its type is complex64"),
        ("narrow.safetensors", "in no order"),
        ("named.npz:ww", "did you mean 'w'?"),
        ("x.npz", "no such file"),
    ],
)
def test_a_bad_file_is_named_and_never_runs(files, name, words):
    folder = files.folder
    torch.save({"x": Touches()}, folder / "code.pt")
    np.save(folder / "code.npy", np.array([Touches()]))
    np.save(folder / "complex.npy", X * 1j)
    (folder / "pickle.npy").write_bytes(pickle.dumps(Touches()))
    (folder / "cut.npy").write_bytes((folder / "x.npy").read_bytes()[:-4])
    (folder / "cut.safetensors").write_bytes((folder / "both.safetensors").read_bytes()[:-4])
    (folder / "huge.safetensors").write_bytes(b"\xff" * 16)
    error = files.run("compare", "scale", "--reference=op.py", f"--input={name}", status=2).stderr
    assert f"'{name.partition(':')[0]}'" in error
    assert words in error
    assert not (folder / "ran").exists()


def test_random_inputs_beside_a_file_follow_the_seed(files):
    entries = [*functions("op.py", "witness"), "--input=x.npy", "--input=3:float32"]
    drawn = []
    for seed in (1, 2):
        files.race("scale", "--reference=op.py", *entries, f"--seed={seed}")
        drawn.append((files.folder / "seen").read_text().splitlines()[0])
        (files.folder / "seen").unlink()
    assert drawn[0] != drawn[1]
