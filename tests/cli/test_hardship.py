"""Full disks, closed pipes, kills, odd paths and locales, and input far past the limits."""

import gzip
import json
import os
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ROOT, not_under_sanitizers
from profiles import kernel, report, write, write_trace

EXAMPLES = ROOT / "examples"
QUICK = ("--max-time=0.01", "--threads=1")

WRITERS = {
    "compare": ["compare", "add", "--shape=64", "--impl=native", *QUICK],
    "tune": ["tune", "add", "--shape=4096", "--budget=3", *QUICK],
    "analyze": ["analyze", EXAMPLES / "profile.json"],
    "tensile": ["tensile", EXAMPLES / "tensile_gfx942.yaml"],
}
FOLDER_WRITERS = {
    "csv": ["export", EXAMPLES / "profile.json"],
    "sqlite": ["export", EXAMPLES / "profile.json", "--as=sqlite"],
    "trace": ["export", EXAMPLES / "profile.json", "--as=trace"],
    "tensile": WRITERS["tensile"],
    "init": ["init"],
}


def can_mount():
    mount = ["unshare", "-rm", "mount", "-t", "tmpfs", "none", "/mnt"]
    return (
        bool(shutil.which("unshare")) and not subprocess.run(mount, capture_output=True).returncode
    )


needs_mounts = pytest.mark.skipif(not can_mount(), reason="needs a mount namespace of its own")


@pytest.fixture(params=["full", "read-only"])
def bad_disk(request, opgauge):
    """Options for a run in which `disk` takes no more. It holds `old`, and ends up in `after`."""
    spoil = {
        "full": "cat /dev/zero >disk/fill 2>/dev/null",
        "read-only": "mount -o remount,ro disk",
    }
    (opgauge.folder / "disk").mkdir()
    script = f"""mount -t tmpfs -o size=64k none disk; echo kept >disk/old; {spoil[request.param]}
        "$@"; status=$?; cp -r disk after; rm -f after/fill; exit $status"""
    return {"prefix": ["unshare", "-rm", "sh", "-c", script, "sh"]}


def left_on_disk(opgauge):
    files = (one for one in (opgauge.folder / "after").rglob("*") if one.is_file())
    return {one.name: one.read_text() for one in files}


@needs_mounts
@pytest.mark.parametrize("name", WRITERS)
def test_a_report_that_cannot_be_written_leaves_the_old_one(opgauge, bad_disk, name):
    done = opgauge.run(*WRITERS[name], "--format=json", "--output=disk/old", status=2, **bad_disk)
    assert "disk/old" in done.stderr
    assert left_on_disk(opgauge) == {"old": "kept\n"}
    assert "Read-only" in done.stderr or json.loads(done.stdout)["schema"] == f"opgauge.{name}/1"


@needs_mounts
@pytest.mark.parametrize("name", FOLDER_WRITERS)
def test_a_folder_that_cannot_be_written_gets_no_part_of_a_file(opgauge, bad_disk, name):
    done = opgauge.run(*FOLDER_WRITERS[name], "--output-dir=disk/new", status=2, **bad_disk)
    assert "disk/new" in done.stderr
    assert left_on_disk(opgauge) == {"old": "kept\n"}


@needs_mounts
@pytest.mark.parametrize("name", ["compare", "tune"])
def test_a_store_that_cannot_be_written_costs_no_measurement(opgauge, bad_disk, name):
    config = opgauge.write("own.yaml", "cache: {enabled: true, directory: disk/cache}")
    env = {"OPGAUGE_HISTORY_DIR": "disk/history"}
    done = opgauge.run(*WRITERS[name], f"--config={config}", "--format=json", env=env, **bad_disk)
    assert json.loads(done.stdout)["schema"] == f"opgauge.{name}/1"
    assert "disk/history" in done.stderr
    assert "disk/cache" in done.stderr


@pytest.mark.parametrize("name", WRITERS)
def test_a_closed_pipe_ends_it_quietly_and_a_full_output_is_an_error(opgauge, name):
    reader, writer = os.pipe()
    os.close(reader)
    assert opgauge.run(*WRITERS[name], stdout=writer, status=-13).stderr == ""
    with Path("/dev/full").open("w") as full:
        assert "No space left" in opgauge.run(*WRITERS[name], stdout=full, status=1).stderr
    os.close(writer)


@pytest.mark.parametrize("form", ["csv", "sqlite", "trace"])
def test_kill_9_during_an_export_leaves_only_whole_files(opgauge, form):
    trace = write_trace(opgauge, [kernel(f"k{i % 99}", 10 * i, 5) for i in range(60000)])
    words = ["export", trace, f"--as={form}"]
    opgauge.run(*words, "--output-dir=whole")
    whole = {one.name: one.stat().st_size for one in (opgauge.folder / "whole").iterdir()}
    with opgauge.start(*words, "--output-dir=cut") as process:
        while process.poll() is None and not any(opgauge.folder.glob("cut/*")):
            time.sleep(0.0002)
        process.kill()
    for file in opgauge.folder.glob("cut/[!.]*"):
        assert file.stat().st_size == whole[file.name]
    opgauge.run(*words, "--output-dir=cut")
    assert {one.name for one in opgauge.folder.glob("cut/[!.]*")} == whole.keys()


def test_runs_at_once_share_the_stores_the_compiler_and_a_file(opgauge):
    source = opgauge.add_kernel()
    race = [
        *WRITERS["compare"],
        f"--impl={source}",
        "--cache",
        "--format=json",
        "--output=one.json",
    ]
    processes = [opgauge.start(*words) for words in [race, WRITERS["tune"]] * 2]
    assert [(one.communicate(timeout=200)[1], one.returncode) for one in processes] == [("", 0)] * 4
    assert len(json.loads((opgauge.folder / "one.json").read_text())["cases"]) == 1
    assert len(report(opgauge, "history")["runs"]) == 4


@pytest.fixture
def comma_locale(opgauge):
    target = opgauge.folder / "locales/de_DE.UTF-8"
    target.parent.mkdir()
    if shutil.which("localedef"):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", target], capture_output=True)
    if not (target / "LC_NUMERIC").exists():
        pytest.skip("cannot make a German locale")
    opgauge.env |= {"LOCPATH": str(target.parent), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["env", "printf", "%.1f", "1"], env=opgauge.env) == b"1,0"


def test_spaces_chinese_and_a_decimal_comma_change_nothing(opgauge, request):
    plain = report(opgauge, *WRITERS["analyze"])
    request.getfixturevalue("comma_locale")
    folder = "我的 算子 'x'"
    for name in ("CACHE", "HISTORY", "LOCK"):
        opgauge.env[f"OPGAUGE_{name}_DIR"] = str(opgauge.folder / folder / name)
    profile = write(opgauge, f"{folder}/性能 1.json", (EXAMPLES / "profile.json").read_bytes())
    odd = report(opgauge, "analyze", profile)
    assert (odd["total_us"], odd["operators"]) == (plain["total_us"], plain["operators"])
    opgauge.run("export", profile, f"--output-dir={folder}/表 格")

    # A kernel that takes up the locale must not spoil its worker's answers.
    source = opgauge.add_kernel(
        f"{folder}/加 法.c", 'setlocale(LC_ALL, "");', "#include <locale.h>"
    )
    output = f"{folder}/结果.csv"
    opgauge.run(
        *WRITERS["compare"], f"--impl={source}", "--rtol=0.5", "--format=csv", f"--output={output}"
    )
    assert (opgauge.folder / output).read_text().count(",ok,") == 2

    space = opgauge.write(f"{folder}/空 间.yaml", "parameters: {A: [0.5, 1.5]}")
    done = opgauge.run(
        "tune", f"--space={space}", "--format=json", "--max-time=0.01", "--", "echo", "{A} ms"
    )
    assert json.loads(done.stdout)["runs"][0]["best"]["time_ms"] == 0.5


@pytest.fixture(scope="module")
def bombs(tmp_path_factory):
    """Each would be 4 GiB or more once unpacked or expanded."""
    folder = tmp_path_factory.mktemp("bombs")
    starts = {
        "zeros": b"",
        "cell": b"Op Name,Task Duration(us),time_ms\n",
        "json": b'{"traceEvents":[{"a":"',
    }
    for name, start in starts.items():
        filler = gzip.compress((b"a" if start else b"\0") * (1 << 24))
        (folder / name).write_bytes(gzip.compress(start) + filler * 256)
    levels = [f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * 10)}]" for i in range(12)]
    (folder / "aliases.yaml").write_text("\n".join(["a0: &a0 [x, x]", *levels]))
    (folder / "nesting.yaml").write_text("a: " + "[" * 200_000)
    (folder / "nesting.json").write_text('{"cache":' + "[" * 500_000)
    with (folder / "huge.csv").open("w") as file:
        file.truncate(1 << 33)
    return folder


@not_under_sanitizers
@pytest.mark.parametrize(
    "words",
    [
        "analyze {}",
        "compare --from {}",
        "compare --suite {}",
        "compare add --config {}",
        "rules --rules {}",
        "tune --dry-run --space {}",
        "tune --replay {}",
        "tensile --arch gfx942 {}",
        "tensile --arch gfx942 --from {}",
        "tensile results {}",
        "tensile check --arch gfx942 {}",
        "report {}",
        "merge {}",
    ],
)
def test_a_bomb_is_refused_under_a_memory_cap(opgauge, bombs, words):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (512 << 20, 512 << 20))
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    for bomb in sorted(bombs.iterdir()):
        done = opgauge.run(*(one.format(bomb) for one in words.split()), status=2, preexec_fn=cap)
        assert bomb.name in done.stderr
