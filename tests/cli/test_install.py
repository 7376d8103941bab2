"""`cmake --install`, and what it brings for shells and other builds."""

import subprocess

import pytest
from conftest import PROGRAM, ROOT, not_under_sanitizers

pytestmark = not_under_sanitizers


def output_of(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed here")
    output_of("cmake", "--install", PROGRAM.parent, "--prefix", folder)
    return folder


def test_another_build_finds_the_header_and_the_kernels(opgauge, prefix):
    opgauge.write(
        "CMakeLists.txt",
        f"""
        cmake_minimum_required(VERSION 3.20)
        project(user C)
        find_package(opgauge 0.1 REQUIRED)
        add_library(mine MODULE "{ROOT}/examples/add.c")
        target_link_libraries(mine PRIVATE opgauge::plugin)
        add_executable(caller "{ROOT}/examples/call_kernel.c")
        target_link_libraries(caller PRIVATE opgauge::kernels)
        """,
    )
    place = {"cwd": opgauge.folder, "env": opgauge.env}
    output_of("cmake", "-GNinja", "-Bout", f"-DCMAKE_PREFIX_PATH={prefix}", **place)
    output_of("ninja", "-Cout", **place)
    assert output_of("out/caller", **place) == "11 22 33 44\n"
    race = ("compare", "add", "--shape=64", "--impl=out/libmine.so", "--check-only")
    assert "is right" in output_of(prefix / "bin/opgauge", *race, **place)


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("com", "compare completion"),
        ("compare mat", "matmul"),
        ("compare --fail-if-s", "--fail-if-slower"),
        ("analyze x --format h", "html"),
        ("compare --output x", ""),
    ],
)
def test_bash_completes(prefix, typed, offered):
    script = f"""source "$0"; COMP_WORDS=(opgauge {typed}); COMP_CWORD={len(typed.split())}
        _opgauge; echo ${{COMPREPLY[*]}}"""
    file = prefix / "share/bash-completion/completions/opgauge"
    assert output_of("bash", "-c", script, file).strip() == offered


def test_the_man_page_has_every_command(opgauge, prefix):
    page = (prefix / "share/man/man1/opgauge.1").read_text()
    listed = opgauge.run("--help").stdout.partition("Subcommands:")[2].strip().splitlines()
    assert len(listed) > 10
    assert all(f".SS {line.split()[0]}\n" in page for line in listed)
    assert "\\-\\-fail\\-if\\-slower" in page
