"""Bad usage exits with 2 and says what to do, before anything is measured."""

import pytest


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "name a command"),
        ("compar add", "did you mean 'compare'?"),
        ("compare", "name an operator to compare: add, matmul"),
        ("compare matmull", "did you mean 'matmul'?"),
        ("compare add --shpe 4", "did you mean '--shape'?"),
        ("compare add --impl nativ", "did you mean 'native'?"),
        ("compare add --impl kernle.c", "no such file; did you mean 'kernel.c'?"),
        ("compare add --impl kernel.rs", "expected a file that ends in"),
        ("compare add --impl a=", "expected WHAT or LABEL=WHAT"),
        ("compare add --impl native --impl native", "give each a label"),
        ("compare add --impl native --param natve:threads=1", "did you mean 'native'?"),
        ("compare add --dtype flaot16", "did you mean 'float16'?"),
        ("compare add --format jsno", "did you mean 'json'?"),
        ("compare add --cache-state cool", "did you mean 'cold'?"),
        ("compare add --threads 0", "--threads: expected a whole number"),
        ("compare add --timeout nan", "--timeout: expected seconds"),
        ("compare add --timeout", "--timeout"),
        ("compare add --shape 4x0", "add shape '4x0': size 2 must be"),
        ("compare add --shape 4x3+4", "do not broadcast"),
        ("compare add --shape " + "x".join("1" * 33), "at most 32 axes"),
        ("compare matmul --shape 8x8", "expected 3 sizes, found 2"),
        ("compare matmul --shape 8x8x8,bacth=2", "did you mean 'batch'?"),
        ("compare matmul --shape 8 --shape 1000000x1000000x8", "TiB of memory"),
        ("compare add --shape 9999999999x9999999999", "cannot fit in any memory"),
        ("compare add --output missing/report.txt", "cannot write 'missing/report.txt'"),
        ("compare add --dtype int8", "add does not take int8; its types are float32"),
        ("compare conv2d --shape c=6,h=8,w=8,k=4,window=3,groups=3", "must divide both"),
        ("compare pool2d --shape c=1,h=4,w=4,window=2,pad=2", "misses the input"),
        ("compare pool2d --metric bandwith", "did you mean 'bandwidth'?"),
        ("compare matmul --shape 1..99999", "more than 10000 cases"),
        ("compare --suite resnet-50", "did you mean 'resnet50'?"),
        ("compare --suite resnet50,btach=2", "did you mean 'batch'?"),
        ("compare --suite layers.csv", "cannot read 'layers.csv'"),
        ("compare --suite resnet50 --shape 8", "--suite brings its own shapes"),
        ("compare conv2d --suite llm-decode", "llm-decode has no call of conv2d"),
        ("list extra", "unknown argument 'extra'"),
    ],
)
def test_bad_usage(opgauge, command, words):
    opgauge.add_kernel()
    done = opgauge.run(*command.split(), status=2)
    assert words in done.stderr
    assert done.stdout == ""


def test_help_and_version(opgauge):
    assert "--continue-on-error" in opgauge.run("compare", "--help").stdout
    assert opgauge.run("--version").stdout.startswith("opgauge 0.")


def test_options_and_operators_may_come_in_any_order(opgauge):
    report = opgauge.compare(
        "--shape", "4x4x4", "matmul", "--impl", "native", "add", "--dtype", "FP16"
    )
    cases = [(case["op"], case["dtype"]) for case in report["cases"]]
    assert cases == [("matmul", "float16"), ("add", "float16")]
