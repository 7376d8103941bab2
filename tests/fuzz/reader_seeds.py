"""reader_seeds.py FOLDER: small files of every kind for readers_fuzzer, and any public ones."""

import gzip
import json
import os
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("OPGAUGE_TEST_DATA", "/nonexistent"))
LONGEST = 12000
ENDINGS = [".csv", ".yaml", ".json"]

# For each reader in its order: files of the project, public files, and texts.
SEEDS = [
    ("examples/profile.json", "profiles/*.csv profiles/*.json*", []),
    ("tests/contract/results/*.json", "", []),
    (
        "",
        "",
        [
            f"{shape}{' ' * pad}"
            for shape in (
                "8x4+4",
                "m=1..8*2,n=3,k=4,trans=NT,bias=1",
                "n=1,c=4,h=9,w=9,k=4,window=3x1,pad=1,groups=2",
                "c=2,d=4,h=8,w=8,window=2,reduce=avg,ceil_mode=1",
                "1x4x8x16,kv_heads=2,causal=1",
                "T=4\nTx3*T:float16:0..1\n8:int64",
            )
            for pad in range(12)
        ],
    ),
    ("", "", ["if(a > 2 && b in [1, 3], max(a, b) % 2, log2(a) ** 2 // 3)", "not known(x) or -x"]),
    ("", "tensile/validity_*.csv", []),
    ("examples/tree/opgauge.yaml", "settings/*.yaml", []),
    (
        "examples/suite.csv",
        "",
        ["- {op: add, shape: 8x8, count: 2}\n- {op: matmul, m: 1, n: 2, k: 3}"],
    ),
    ("rules/kernels.yaml", "settings/*.json", []),
    ("examples/tiled.yaml", "tuning/samples/t1_*.json", []),
    ("", "tuning/spaces/co*.gz tuning/samples/[ct][a4]*.json", []),
    ("", "", ["[2**i for i in range(1, 5)]", "list(range(0, 64, 16)) + [1, 'a']"]),
    ("", "", ["kernel time: 1.5 ms\n3e2 us"]),
    ("examples/tensile_gfx942.yaml", "tensile/*.yaml tensile/samples/settings*", []),
    ("", "tensile/samples/*log* tensile/samples/qwen*", []),
    ("", "tensile/samples/aqua*", []),
    ("src/tensile/prior.yaml", "", []),
]


def shortened(file):
    data = gzip.decompress(file.read_bytes()) if file.suffix == ".gz" else file.read_bytes()
    if b'"traceEvents"' in data and len(data) > LONGEST:
        events = json.loads(data, strict=False)["traceEvents"]
        timed = sorted((one for one in events if "dur" in one), key=lambda one: float(one["ts"]))
        return json.dumps({"traceEvents": timed[len(timed) // 2 :][:30]}).encode()
    return data[: data.rfind(b"\n", 0, LONGEST) + 1] if ".csv" in file.name else data


for reader, (own, public, texts) in enumerate(SEEDS):
    files = [one for pattern in own.split() for one in ROOT.glob(pattern)]
    files += [one for pattern in public.split() for one in DATA.glob(pattern)]
    named = [(one.name, shortened(one)) for one in files] + [
        (".yaml", one.encode()) for one in texts
    ]
    for number, (name, data) in enumerate(named):
        ending = next((i for i, one in enumerate(ENDINGS) if one in name), len(ENDINGS))
        first = bytes([reader + len(SEEDS) * ending])
        Path(sys.argv[1], f"seed-{reader}-{number}").write_bytes(first + data)
