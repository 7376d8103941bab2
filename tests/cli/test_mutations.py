"""Seeded damage to the input of the parsers that libFuzzer cannot reach.

Each must accept or refuse it, and never fail in another way. OPGAUGE_MUTATIONS sets the rounds.
"""

import json
import os
import random
from collections import Counter
from urllib.parse import quote

import pytest
from client import Client
from conftest import needs_python

ROUNDS = int(os.environ.get("OPGAUGE_MUTATIONS", "500"))
PIECES = [*"{}[]():;|,\"'\\%x-.=/\0\n²", "", "0", "-1", "1e999", "9" * 30, "null", "true", "[" * 99]


def mutants(*samples):
    chance = random.Random(0)
    for _ in range(ROUNDS):
        text = chance.choice(samples)
        for _ in range(chance.randint(1, 3)):
            at, start = (chance.randint(0, len(text)) for _ in range(2))
            piece = chance.choice(PIECES) if chance.random() < 0.7 else text[start : start + 12]
            text = text[:at] + piece + text[at + chance.choice([0, 1, 1, 4]) :]
        yield text


@pytest.mark.usefixtures("without_python")
def test_requests_to_the_server(opgauge):
    order = {"operators": ["add"], "shapes": ["64"], "dtypes": "float32", "impls": ["native"]}
    order |= {"threads": 1, "max_time_s": 0.01, "seed": 3, "cache_state": "hot"}
    paths = [
        "history?op=add&last=5&format=csv",
        "jobs?last=3",
        "runs/1?format=html",
        "jobs/a/result",
    ]
    server = Client(opgauge.start("serve", "--port=0"))
    statuses = Counter()
    try:
        server.wait_for(server.submit("/api/compare", order))
        for body in mutants(json.dumps(order)):
            status, answer = server.send("POST", "/api/compare", body.encode())
            statuses[status] += 1
            assert status in (202, 400), (body, answer)
            if status == 202:
                server.send("DELETE", f"/api/jobs/{answer['id']}")
        for path in mutants(*paths):
            status, answer = server.send("GET", "/api/" + quote(path, "/?&=%"))
            statuses[status] += 1
            assert status in (200, 400, 404), (path, answer)
    finally:
        server.kill()
    assert statuses.keys() == {200, 202, 400, 404}


@needs_python
@pytest.mark.usefixtures("package")
@pytest.mark.parametrize(
    ("op", "call"),
    [
        ("aten::sum", "8x4x16:float16:axes=1,0,2;[1];True;6"),
        ("aten::cat", "(2x8:float32|3x8:float32);0"),
        ("aten::add", "4:float32;scalar:float64;1e-05"),
    ],
)
def test_replayed_calls(op, call):
    pytest.importorskip("torch")
    from opgauge.backends.replay import Replay
    from opgauge.errors import InputError

    cases = [(op, one) for one in mutants(call)]
    cases += [(f"aten::{one}", call) for one in [*mutants(op[6:]), "name", "__class__", "_dir"]]
    refused = 0
    for name, arguments in cases:
        try:
            replay = Replay(name, arguments)
        except InputError:
            refused += 1
            continue
        assert callable(replay.function())
        assert len(replay.names()) == len(replay.inputs()), arguments
    assert 0 < refused < len(cases)


@needs_python
@pytest.mark.usefixtures("package")
def test_safetensors_headers(tmp_path):
    numpy = pytest.importorskip("numpy")
    from opgauge.errors import InputError
    from opgauge.problems.input_files import read_tensors

    values = numpy.arange(6, dtype="float32")
    entry = {"dtype": "F32", "shape": [2, 3], "data_offsets": [0, 24]}
    file = tmp_path / "x.safetensors"
    refused = 0
    for text in mutants(json.dumps({"x": entry, "__metadata__": {"by": "a test"}})):
        header = text.encode()
        file.write_bytes(len(header).to_bytes(8, "little") + header + values.tobytes())
        try:
            [tensor] = read_tensors(str(file), "", [], 1 << 20)
        except InputError:
            refused += 1
            continue
        assert tensor.tobytes() == values.tobytes(), text
    assert 0 < refused < ROUNDS
