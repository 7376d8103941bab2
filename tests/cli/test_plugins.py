"""Users' own C and C++ files."""

import os
import shutil
import subprocess

import pytest
from conftest import PROGRAM, ROOT

INCLUDE = PROGRAM.parent / "lib" / "opgauge" / "include"


def cached(opgauge):
    return {file.name: file.stat().st_mtime_ns for file in (opgauge.folder / "cache").iterdir()}


def test_the_examples_are_right(opgauge):
    assert opgauge.race_add(f"add={ROOT}/examples/add.c")["add"]["status"] == "ok"
    report = opgauge.compare(
        *("matmul", "--shape=20x30x40", "--shape=8x8x8,trans=NT"),
        *(f"--impl=m={ROOT}/examples/matmul.cpp", "--param=m:block=7"),
    )
    assert [case["results"][0]["status"] for case in report["cases"]] == ["ok", "unsupported"]
    assert "-O3" in report["environment"]["source_compiler"]


def test_c_cpp_and_a_library_go_through_the_same_header(opgauge):
    source = opgauge.add_kernel("a b.c")
    command = ["cc", "-std=c99", "-pedantic", "-Wall", "-Werror", "-Wno-unused", "-shared", "-fPIC"]
    subprocess.run([*command, f"-I{INCLUDE}", source, "-o", "k.so"], cwd=opgauge.folder, check=True)
    names = [source, opgauge.add_kernel("-算=子.cpp"), "k.so"]
    results = opgauge.race_add(*names)
    assert {name: one["status"] for name, one in results.items()} == dict.fromkeys(names, "ok")


def test_a_source_is_compiled_again_only_when_it_or_a_header_changes(opgauge):
    opgauge.write("error.h", "#define ERROR 0\n")
    source = opgauge.add_kernel(top='#include "error.h"', then="c[0] += ERROR;")
    opgauge.race_add(source)
    first = cached(opgauge)
    assert len(first) == 1
    opgauge.race_add(source, more=["--no-cache"])
    assert cached(opgauge) == first
    opgauge.write("error.h", "#define ERROR 1\n")
    assert opgauge.race_add(source, status=1)[source]["status"] == "wrong"


def test_sources_are_optimised_aligned_and_given_the_users_flags(opgauge):
    source = opgauge.add_kernel(
        top="#if !defined(__OPTIMIZE__) || VALUE != 3\n#error\n#endif",
        then="if ((uintptr_t)&opgauge_run % 64 != 0) return 9;",
    )
    assert (
        opgauge.race_add(source, more=["--cflags", "-DVALUE='1 + 2' -g"])[source]["status"] == "ok"
    )


@pytest.mark.parametrize(
    ("then", "words"),
    [
        ("oops;", ["kernel.c:", "error", "oops", "^"]),
        ("void missing(void); missing();", ["undefined reference", "missing"]),
    ],
)
def test_a_compile_error_is_shown_as_the_compiler_gave_it(opgauge, then, words):
    results = opgauge.race_add(opgauge.add_kernel(then=then), "native", status=1)
    assert results["kernel.c"]["status"] == "failed"
    assert all(word in results["kernel.c"]["message"] for word in words)
    assert results["native"]["status"] == "ok"
    assert cached(opgauge) == {}


def test_a_file_that_is_no_plugin_is_explained(opgauge):
    names = [opgauge.write("empty.c", "int unused;"), opgauge.write("text.so", "text")]
    results = opgauge.race_add(*names, status=1)
    assert "does not define opgauge_run" in results["empty.c"]["message"]
    assert "cannot load" in results["text.so"]["message"]


def test_prepare_and_release_pair_up_and_the_memo_lasts(opgauge):
    source = opgauge.add_kernel(
        top="""
        static void record(const char* what, const char* memo) {
          FILE* log = fopen("log", "a");
          fprintf(log, "%s:%s ", what, memo);
          fclose(log);
        }
        int opgauge_prepare(opgauge_call* call) {
          record("prepare", call->memo);
          strcpy(call->memo, "chosen");
          call->state = malloc(1);
          return opgauge_say(call, OPGAUGE_OK, "a note");
        }
        void opgauge_release(opgauge_call* call) { free(call->state); record("release", ""); }
        """,
        then="if (!call->state) return 1;",
    )
    assert opgauge.race_add(source)[source]["message"] == "a note"
    log = (opgauge.folder / "log").read_text().split()
    assert log == ["prepare:", "release:"] + ["prepare:chosen", "release:"] * 9


def test_what_a_kernel_prints_stays_out_of_the_report(opgauge):
    source = opgauge.add_kernel(then='puts("chatter"); fputs("more chatter", stderr);')
    assert opgauge.race_add(source)[source]["status"] == "ok"


def test_one_implementations_thread_count_does_not_leak_to_another(opgauge):
    top = "#include <omp.h>"
    single = opgauge.add_kernel("single.c", top=top, then="omp_set_num_threads(1);")
    counts = opgauge.add_kernel(
        "counts.c", top=top, then="if (omp_get_max_threads() != 4 || call->threads != 4) return 1;"
    )
    impls = [f"--impl={single}", f"--impl={counts}"]
    report = opgauge.compare(
        "add", "--shape=8", "--threads=4", *impls, env={"OMP_NUM_THREADS": "1"}
    )
    assert [one["status"] for one in report["cases"][0]["results"]] == ["ok", "ok"]
    assert report["environment"]["threads"] == 4
    assert bool(report["warnings"]) == (len(os.sched_getaffinity(0)) < 4)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two CPUs")
def test_lasting_threads_get_a_cpu_each_and_passing_ones_are_left_free(opgauge):
    top = """#include <sched.h>
        #include <pthread.h>
        static void* count_cpus(void* count) {
          cpu_set_t mask;
          sched_getaffinity(0, sizeof mask, &mask);
          *(int*)count = CPU_COUNT(&mask);
          return NULL;
        }"""
    lasting_top = """
        static int places;
        void opgauge_release(opgauge_call* call) { assert(__builtin_popcount(places) == 2); }"""
    lasting = """places = 0;
        #pragma omp parallel reduction(|:places)
        {
          int cpus = 0;
          count_cpus(&cpus);
          places = cpus == 1 ? 1 << sched_getcpu() % 31 : 0;
        }"""
    passing = """int cpus = 0;
        pthread_t thread;
        pthread_create(&thread, NULL, count_cpus, &cpus);
        pthread_join(thread, NULL);
        if (cpus != 2) return 1;"""
    names = [
        opgauge.add_kernel("lasting.c", lasting, top + lasting_top),
        opgauge.add_kernel("passing.c", passing, top),
    ]
    results = opgauge.race_add(*names, more=["--threads=2"])
    assert [one["status"] for one in results.values()] == ["ok", "ok"]


def test_a_worker_is_stopped_while_another_runs(opgauge):
    idle = opgauge.add_kernel(
        "idle.c",
        top="""int opgauge_prepare(opgauge_call* call) {
          FILE* file = fopen("idle.pid", "w");
          fprintf(file, "/proc/%d/stat", getpid());
          return fclose(file);
        }""",
    )
    watcher = opgauge.add_kernel(
        "watcher.c",
        then="""char path[64], state = 0;
        FILE* file = fopen("idle.pid", "r");
        if (fscanf(file, "%63s", path) != 1 || !freopen(path, "r", file)) return 1;
        if (fscanf(file, "%*d %*s %c", &state) != 1 || fclose(file) || state != 'T') return 2;""",
    )
    assert opgauge.race_add(idle, watcher)[watcher]["status"] == "ok"


def test_a_build_works_after_it_is_moved(opgauge):
    moved = opgauge.folder / "moved here"
    shutil.copytree(PROGRAM.parent / "lib", moved / "lib")
    shutil.copy(PROGRAM, moved)
    command = [moved / "opgauge", "compare", "add", "--shape=8", "--impl", opgauge.add_kernel()]
    done = subprocess.run(
        command, cwd=opgauge.folder, env=opgauge.env, capture_output=True, check=True
    )
    assert done.stdout.startswith(b"kernel.c is right")
