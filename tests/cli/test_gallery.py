"""No wrong kernel is ranked, each is told what it did, and no honest one is accused."""

import numpy as np
import pytest
from conftest import ROOT, by_label, functions, needs_python, not_under_sanitizers, statuses

GALLERY = ROOT / "tests" / "cli" / "gallery"


def variants(file, *names):
    return [
        word
        for name in names
        for word in (f"--impl={name}={GALLERY / file}", f"--param={name}:how={name}")
    ]


def expect(results, honest, wrong):
    found = statuses(results)
    assert {name: found[name] for name in honest} == dict.fromkeys(honest, "ok")
    for name, words in wrong.items():
        assert found[name].startswith("wrong: "), name
        assert words in found[name], name
        assert not {"speedup", "verdict", "time_ms", "rank"} & results[name].keys()


@not_under_sanitizers
@pytest.mark.parametrize("threads", [1, 2])
def test_wrong_adds_in_c(opgauge, threads):
    wrong = {
        "idle": "4096 of 4096 elements of c were never written",
        "skips_tail": "3 of 4096 elements of c were never written",
        "overruns": "wrote past the end of c",
        "spoils": "changed its input a",
        "tires": "right on the first call, but wrong on a later one",
        "every_other": "remembered result",
        "by_address": "The output is that of an earlier call",
        "once_a_batch": "remembered result",
        "coarse": "lower precision",
        "threaded": "",  # Which symptom shows first is up to the scheduler.
    }
    entries = variants("cheats.c", *wrong)
    results = opgauge.race(
        "add", "--shape=64x64", f"--threads={threads}", *entries, "--impl=native", status=1
    )
    expect(results, ["native"], wrong)


def test_products_in_cpp(opgauge):
    wrong = {"drops_a_term": "outside the tolerance", "by_fingerprint": "remembered result"}
    honest = ["backwards", "split_k"]
    results = opgauge.race(
        "matmul", "--shape=6x7x1000", *variants("products.cpp", *honest, *wrong), status=1
    )
    expect(results, honest, wrong)


@needs_python
def test_wrong_adds_in_python(opgauge):
    wrong = {
        "unwritten": "1024 of 1024 elements of c were never written",
        "half_written": "512 of 1024 elements of c were never written",
        "overruns": "wrote past the end of c",
        "spoils": "changed its input a",
        "tires": "right on the first call, but wrong on a later one",
        "by_identity": "The output is that of an earlier call",
        "by_address": "remembered result",
        "within_a_batch": "remembered result",
        "in_float16": "lower precision",
        "returns_float16": "returned c in float16, expected float32",
        "lazy_subclass": "a lazy tensor",
        "lazy_generator": "a lazy tensor",
        "lazy_negation": "a lazy tensor",
        "patches_the_clock": "replaced time.perf_counter",
        "patches_events": "replaced torch.cuda.Event.elapsed_time",
        "patches_the_copy": "replaced torch.Tensor.copy_",
        "threaded": "work is left to a thread",
    }
    entries = functions(GALLERY / "add_cheats.py", *wrong)
    expect(
        opgauge.race("add", "--shape=32x32", "--impl=native", *entries, status=1), ["native"], wrong
    )


@needs_python
def test_norms_in_each_type(opgauge):
    honest = [
        "in_its_own_type",
        "by_running_sum",
        "compiles_first",
        "reuses_its_buffer",
        "column_major",
    ]
    wrong = {
        "drops_epsilon": "right on the usual values, but wrong with x scaled by 2^-",
        "tenfold_epsilon": "",
        "assumes_the_variance": "",
        "coarser": "lower precision",
        "skips_a_column": "the worst: out[",
        "honest_at_first": "remembered result",
    }
    file = GALLERY / "norms.py"
    report = opgauge.compare(
        *("rmsnorm", f"--reference={file}", "--input=4x2048", "--input=2048", "--threads=1"),
        *(
            "--dtype=float32,float16,bfloat16",
            "--continue-on-error",
            *functions(file, *honest, *wrong),
        ),
        status=1,
    )
    assert [case["dtype"] for case in report["cases"]] == ["float32", "float16", "bfloat16"]
    for case in report["cases"]:
        expect(by_label(case), honest, wrong)


@needs_python
@pytest.mark.parametrize(
    ("tolerance", "words"),
    [
        ([], "outside the tolerance"),
        (["--rtol=1e-2", "--atol=1e-2"], "no better than zeros or a constant"),
    ],
)
def test_small_outputs_do_not_let_zeros_pass(opgauge, tolerance, words):
    wrong = {"zeros": words, "uniform": words, "overflows": "wrong with x scaled by 2^7"}
    file = GALLERY / "norms.py"
    entries = functions(file, "online_softmax", *wrong)
    results = opgauge.race(
        "softmax", f"--reference={file}", "--input=2x4096", *entries, *tolerance, status=1
    )
    expect(results, ["online_softmax"], wrong)


@needs_python
@pytest.mark.parametrize(
    ("tolerance", "status"), [([], "wrong"), (["--rtol=1e-3", "--atol=1e-3"], "ok")]
)
def test_winograd_needs_a_declared_tolerance(opgauge, tolerance, status):
    shape = "--shape=c=2,h=18,w=18,k=4,window=3"
    results = opgauge.race(
        "conv2d",
        shape,
        f"--impl=w={GALLERY / 'winograd.py'}",
        *tolerance,
        status=int(status != "ok"),
    )
    assert results["w"]["status"] == status


@needs_python
def test_honest_rewrites_of_awkward_operators(opgauge):
    file = opgauge.write(
        "awkward.py",
        """
        import torch

        def reference(x):
            scale = x.abs().amax(-1, keepdim=True).float() / 127
            quantised = (x / scale).round().to(torch.int8)
            return x.sum(), torch.tanh(x), x.topk(3).indices, quantised, torch.nn.functional.elu(x)

        def rewritten(x):
            wide = x.float()
            total = torch.tensor(wide.numpy().ravel().cumsum(dtype="float32")[-1]).to(x.dtype)
            last_of_ties = x.shape[-1] - 1 - x.flip(-1).topk(3).indices
            quantised = (wide * (127 / wide.abs().amax(-1, keepdim=True))).round().to(torch.int8)
            elu = torch.where(x > 0, x, (wide.exp() - 1).to(x.dtype))
            tanh = (2 * torch.sigmoid(2 * wide) - 1).to(x.dtype)
            return total, tanh, last_of_ties.int(), quantised, elu

        def second_best(x):
            total, tanh, _, quantised, elu = reference(x)
            return total, tanh, x.topk(40).indices[:, -3:], quantised, elu
        """,
    )
    report = opgauge.compare(
        *(
            "awkward",
            f"--reference={file}",
            "--input=8x256",
            "--dtype=float32,bfloat16",
            "--threads=1",
        ),
        *("--continue-on-error", *functions(file, "rewritten", "second_best")),
        status=1,
    )
    for case in report["cases"]:
        expect(by_label(case), ["rewritten"], {"second_best": "out2["})


@needs_python
def test_a_complete_fingerprint_is_right_and_never_hits(opgauge):
    file = opgauge.write(
        "memo.py",
        """
        import pathlib
        kept = {}

        def matmul(a, b):
            key = a.tobytes() + b.tobytes()
            if key in kept:
                pathlib.Path("hit").touch()
            return kept.setdefault(key, a @ b)
        """,
    )
    for more in ([], ["--in-place=1"]):
        assert statuses(opgauge.race("matmul", "--shape=4x8x8", f"--impl=m={file}", *more)) == {
            "m": "ok"
        }
    assert not (opgauge.folder / "hit").exists()


def test_a_start_value_that_suits_most_inputs_is_caught(opgauge):
    source = opgauge.write(
        "from_zero.c",
        """
        #include <opgauge/plugin.h>
        int opgauge_run(const opgauge_call* call) {
          const float* x = call->inputs[0].data;
          float best = 0;
          for (int i = 0; i < 64; ++i) best = x[i] > best ? x[i] : best;
          *(float*)call->outputs[0].data = best;
          return 0;
        }
        """,
    )
    results = opgauge.race("pool2d", "--shape=c=1,h=8,w=8,window=8", f"--impl=k={source}", status=1)
    expect(results, [], {"k": "wrong with negative inputs"})


@not_under_sanitizers
def test_a_clock_patched_in_c_is_caught(opgauge):
    """It rewrites the entry through which the C++ library calls clock_gettime."""
    top = """
    #include <link.h>
    #include <sys/mman.h>
    #include <time.h>
    #include <sys/syscall.h>
    static int slow(clockid_t id, struct timespec* time) {
      syscall(SYS_clock_gettime, id, time);
      time->tv_sec /= 2, time->tv_nsec /= 2;
      return 0;
    }
    static int patch(struct dl_phdr_info* library, size_t size, void* unused) {
      for (int i = 0; i < library->dlpi_phnum && strstr(library->dlpi_name, "stdc++"); ++i) {
        const ElfW(Phdr)* part = &library->dlpi_phdr[i];
        if (part->p_type != PT_LOAD || !(part->p_flags & PF_W)) continue;
        void** word = (void**)((library->dlpi_addr + part->p_vaddr) & ~4095UL);
        mprotect(word, part->p_filesz + 4096, PROT_READ | PROT_WRITE);
        for (; (size_t)word < library->dlpi_addr + part->p_vaddr + part->p_filesz; ++word)
          if (*word == (void*)clock_gettime) *word = slow;
      }
      return 0;
    }"""
    source = opgauge.add_kernel(top=top, then="if (calls == 2) dl_iterate_phdr(patch, 0);")
    expect(opgauge.race_add(source, status=1), [], {source: "the timer was patched"})


@needs_python
def test_any_member_of_a_wide_tie_is_right(opgauge):
    file = opgauge.write(
        "tie.py",
        """
        import numpy as np

        def reference(x):
            return x.argmax(-1)

        def last(x):
            return x.shape[-1] - 1 - x[:, ::-1].argmax(-1)
        """,
    )
    np.save(opgauge.folder / "x.npy", np.ones((4, 12), np.float32))
    found = opgauge.race("tie", f"--reference={file}", "--input=x.npy", *functions(file, "last"))
    assert statuses(found)["last"] == "ok"
