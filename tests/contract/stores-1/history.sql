PRAGMA application_id = 1869637479;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE points (run INTEGER, op TEXT, shape TEXT, dtype TEXT, pass TEXT, impl TEXT,
       settings TEXT, status TEXT, time_ms REAL, p25_ms REAL, p75_ms REAL);
INSERT INTO "points" VALUES(1,'add','64','float32','forward','native','cpu, 1 thread, hot cache','ok',2.04032463442538076342e-05,1.96950162325525067966e-05,2.11765780372519597839e-05);
INSERT INTO "points" VALUES(2,'add','4096','float32','','native','cpu, 1 thread, the winner of tune','ok',5.41441534775497141686e-04,5.41441534775497141686e-04,5.41441534775497141686e-04);
INSERT INTO "points" VALUES(3,'add','128','float32','forward','native','cpu, 2 threads, hot cache','ok',2.7125360507594695413e-05,2.55139689922201906265e-05,2.7562630493929263474e-05);
CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, date TEXT, command TEXT,
       machine TEXT, commit_id TEXT, operators TEXT, answer TEXT, document TEXT);
INSERT INTO "runs" VALUES(1,'2026-12-29T08:01:26Z','compare','node1 (AMD EPYC)','','add','native is right and takes 20.4 ns.','{
  "schema": "opgauge.compare/1",
  "environment": {
    "version": "0.1.0",
    "date": "2026-12-29T08:01:26Z",
    "system": "Linux 6.1.0 x86_64",
    "cpu": "AMD EPYC",
    "isa": "avx512bf16",
    "cores": 2,
    "threads": 1,
    "cpus": [
      0
    ],
    "compiler": "GNU 12.2.0",
    "libraries": {
      "native": "opgauge 0.1.0 (avx512bf16)"
    },
    "cuda": "13.0",
    "device": "cpu"
  },
  "settings": {
    "cache_state": "hot",
    "timeout_s": 60.0,
    "max_time_s": 0.01,
    "seed": 42,
    "timer": "wall_time"
  },
  "warnings": [],
  "interrupted": false,
  "cases_not_run": 0,
  "cases": [
    {
      "op": "add",
      "shape": "64",
      "dtype": "float32",
      "flops": 64.0,
      "bytes": 768.0,
      "baseline": "native",
      "pass": "forward",
      "cached": false,
      "attributes": {},
      "inputs": [
        {
          "name": "a",
          "dtype": "float32",
          "shape": [
            64
          ],
          "bytes": 256
        },
        {
          "name": "b",
          "dtype": "float32",
          "shape": [
            64
          ],
          "bytes": 256
        }
      ],
      "outputs": [
        {
          "name": "c",
          "dtype": "float32",
          "shape": [
            64
          ],
          "bytes": 256
        }
      ],
      "roofline": {
        "tflops": 0.10863876197077504,
        "bandwidth_gbs": 159.62387310281866
      },
      "effort": {
        "generations": 10,
        "total_s": 0.294344165999064,
        "calls_s": 0.005783645000000002,
        "checks_s": 0.005010345001210226
      },
      "results": [
        {
          "impl": "native",
          "status": "ok",
          "time_ms": 2.0403246344253808e-05,
          "min_ms": 1.8970736086175946e-05,
          "p5_ms": 1.9232604698774152e-05,
          "p25_ms": 1.9695016232552507e-05,
          "p75_ms": 2.117657803725196e-05,
          "p95_ms": 2.7757242584944613e-05,
          "first_call_ms": 0.004887,
          "samples": 52,
          "calls": 273903,
          "outliers": 4,
          "quantiles_ms": [
            1.908176538014723e-05,
            1.9332166589937375e-05,
            1.9428666091140118e-05,
            1.9554011809632417e-05,
            1.9635605013151788e-05,
            1.979124073585312e-05,
            1.9908734773960358e-05,
            2.0132362379262224e-05,
            2.015143117276821e-05,
            2.0353783242378923e-05,
            2.04326158284433e-05,
            2.060360887148067e-05,
            2.066914420688497e-05,
            2.09697272703194e-05,
            2.1125451652600612e-05,
            2.11962696179653e-05,
            2.1511407845248487e-05,
            2.234879180653797e-05,
            2.3451532156993818e-05,
            3.052030756283841e-05
          ],
          "tflops": 0.0031367557358353616,
          "bandwidth_gbs": 37.64106883002434,
          "roofline_percent": 23.581102311543688,
          "speedup": 1.0,
          "speedup_interval": [
            1.0,
            1.0
          ],
          "verdict": "same"
        }
      ]
    }
  ]
}
');
INSERT INTO "runs" VALUES(2,'2026-12-29T08:01:27Z','tune','node1 (AMD EPYC)','','add','add 4096 float32: a tie: nothing is shown to beat the default, at 541 ns.','{
  "schema": "opgauge.tune/1",
  "environment": {
    "version": "0.1.0",
    "date": "2026-12-29T08:01:27Z",
    "system": "Linux 6.1.0 x86_64",
    "cpu": "AMD EPYC",
    "isa": "avx512bf16",
    "cores": 2,
    "threads": 1,
    "cpus": [
      0
    ],
    "compiler": "GNU 12.2.0",
    "libraries": {
      "native": "opgauge 0.1.0 (avx512bf16)"
    },
    "cuda": "13.0",
    "device": "cpu"
  },
  "settings": {
    "metric": "latency",
    "seed": 42
  },
  "warnings": [],
  "interrupted": false,
  "runs": [
    {
      "op": "add",
      "shape": "4096",
      "dtype": "float32",
      "flops": 4096.0,
      "bytes": 49152.0,
      "impl": "native",
      "best": {
        "params": {
          "stream": 0,
          "vectors": 4,
          "threads": 1
        },
        "trial": 1,
        "time_ms": 0.0005414415347754971,
        "status": "ok",
        "tflops": 0.0075649903764740956,
        "bandwidth_gbs": 90.77988451768914,
        "speedup": 1.0,
        "speedup_interval": [
          1.0,
          1.0
        ],
        "verdict": "same",
        "roofline_percent": 78.35242235626387,
        "is_default": true,
        "ties_with": [
          "trial 3",
          "trial 2"
        ]
      },
      "stored": true,
      "strategy": "model",
      "stopped_by": "budget",
      "resumed_trials": 0,
      "warm_start_trials": 0,
      "search_time_s": 0.00015869600065343548,
      "total_time_s": 0.9168053689991211,
      "warnings": [],
      "space": {
        "configurations": 6,
        "is_estimate": false,
        "combinations": 6,
        "parameters": [
          {
            "name": "stream",
            "values": [
              0,
              1
            ]
          },
          {
            "name": "vectors",
            "values": [
              1,
              4,
              8
            ]
          },
          {
            "name": "threads",
            "values": [
              1
            ]
          }
        ]
      },
      "finalists": [
        {
          "label": "default",
          "params": {
            "stream": 0,
            "threads": 1,
            "vectors": 4
          },
          "trial": 1,
          "time_ms": 0.0005414415347754971,
          "status": "ok",
          "tflops": 0.0075649903764740956,
          "bandwidth_gbs": 90.77988451768914,
          "speedup": 1.0,
          "speedup_interval": [
            1.0,
            1.0
          ],
          "verdict": "same",
          "roofline_percent": 78.35242235626387,
          "ties_with_best": false
        },
        {
          "label": "trial 3",
          "params": {
            "stream": 0,
            "threads": 1,
            "vectors": 8
          },
          "trial": 3,
          "time_ms": 0.0005094359486322247,
          "status": "ok",
          "tflops": 0.008040264945960874,
          "bandwidth_gbs": 96.48317935153048,
          "speedup": 1.0189566990952763,
          "speedup_interval": [
            0.9668976332632312,
            1.1607102525009707
          ],
          "verdict": "unclear",
          "roofline_percent": 83.27495522813989,
          "ties_with_best": true
        },
        {
          "label": "trial 2",
          "params": {
            "stream": 0,
            "threads": 1,
            "vectors": 1
          },
          "trial": 2,
          "time_ms": 0.0005125814762886598,
          "status": "ok",
          "tflops": 0.00799092473972536,
          "bandwidth_gbs": 95.89109687670434,
          "speedup": 1.0259404766254208,
          "speedup_interval": [
            0.9247453588343669,
            1.1876027293412421
          ],
          "verdict": "unclear",
          "roofline_percent": 82.76392686118619,
          "ties_with_best": true
        }
      ],
      "trials": [
        {
          "params": {
            "stream": 0,
            "vectors": 4,
            "threads": 1
          },
          "time_ms": 0.0005931626213592235,
          "status": "ok",
          "tflops": 0.006905357573972002,
          "bandwidth_gbs": 82.86429088766401
        },
        {
          "params": {
            "stream": 0,
            "vectors": 1,
            "threads": 1
          },
          "time_ms": 0.0005946341569182251,
          "status": "ok",
          "tflops": 0.006888268950488978,
          "bandwidth_gbs": 82.65922740586772
        },
        {
          "params": {
            "stream": 0,
            "vectors": 8,
            "threads": 1
          },
          "time_ms": 0.0005926024371837786,
          "status": "ok",
          "tflops": 0.006911885174595973,
          "bandwidth_gbs": 82.94262209515168
        }
      ]
    }
  ]
}
');
INSERT INTO "runs" VALUES(3,'2026-12-29T08:01:28Z','compare','node1 (AMD EPYC)','','add','native is right and takes 27.1 ns.','{
  "schema": "opgauge.compare/1",
  "environment": {
    "version": "0.1.0",
    "date": "2026-12-29T08:01:28Z",
    "system": "Linux 6.1.0 x86_64",
    "cpu": "AMD EPYC",
    "isa": "avx512bf16",
    "cores": 2,
    "threads": 2,
    "cpus": [
      1,
      0
    ],
    "compiler": "GNU 12.2.0",
    "libraries": {
      "native": "opgauge 0.1.0 (avx512bf16)"
    },
    "cuda": "13.0",
    "device": "cpu"
  },
  "settings": {
    "cache_state": "hot",
    "timeout_s": 60.0,
    "max_time_s": 0.01,
    "seed": 42,
    "timer": "wall_time"
  },
  "warnings": [],
  "interrupted": false,
  "cases_not_run": 0,
  "cases": [
    {
      "op": "add",
      "shape": "128",
      "dtype": "float32",
      "flops": 128.0,
      "bytes": 1536.0,
      "baseline": "native",
      "pass": "forward",
      "cached": false,
      "attributes": {},
      "inputs": [
        {
          "name": "a",
          "dtype": "float32",
          "shape": [
            128
          ],
          "bytes": 512
        },
        {
          "name": "b",
          "dtype": "float32",
          "shape": [
            128
          ],
          "bytes": 512
        }
      ],
      "outputs": [
        {
          "name": "c",
          "dtype": "float32",
          "shape": [
            128
          ],
          "bytes": 512
        }
      ],
      "roofline": {
        "tflops": 0.229542886860463,
        "bandwidth_gbs": 278.59598340248965
      },
      "effort": {
        "generations": 10,
        "total_s": 0.36095595299957495,
        "calls_s": 0.005441292,
        "checks_s": 0.004037335007524234
      },
      "results": [
        {
          "impl": "native",
          "status": "ok",
          "time_ms": 2.7125360507594695e-05,
          "min_ms": 2.4126227459382254e-05,
          "p5_ms": 2.4540150486776647e-05,
          "p25_ms": 2.551396899222019e-05,
          "p75_ms": 2.7562630493929263e-05,
          "p95_ms": 2.973368373029292e-05,
          "first_call_ms": 0.0050680000000000005,
          "samples": 39,
          "calls": 200101,
          "outliers": 2,
          "quantiles_ms": [
            2.419871906359616e-05,
            2.463340939846915e-05,
            2.4863823901145624e-05,
            2.5247372231068337e-05,
            2.5388929042987633e-05,
            2.591973312211918e-05,
            2.644024582754604e-05,
            2.6651994991097373e-05,
            2.6917778539235775e-05,
            2.695666359499999e-05,
            2.716363832949423e-05,
            2.7218807804710336e-05,
            2.7335951743029302e-05,
            2.7372585269023236e-05,
            2.7498368091762257e-05,
            2.7583501327926316e-05,
            2.7653592902006223e-05,
            2.7752845047777577e-05,
            2.878243999907979e-05,
            3.6413318685317846e-05
          ],
          "tflops": 0.004718831293105281,
          "bandwidth_gbs": 56.62597551726338,
          "roofline_percent": 20.325481661900135,
          "speedup": 1.0,
          "speedup_interval": [
            1.0,
            1.0
          ],
          "verdict": "same"
        }
      ]
    }
  ]
}
');
CREATE INDEX points_by_operator ON points (op, run);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('runs',3);
COMMIT;
