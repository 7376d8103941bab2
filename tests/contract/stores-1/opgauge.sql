PRAGMA application_id = 1869637479;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE cached_cases (key TEXT PRIMARY KEY, measured_s REAL NOT NULL, expires_s REAL NOT NULL, files TEXT NOT NULL, document TEXT NOT NULL);
INSERT INTO "cached_cases" VALUES('bc02f5ad5b91fa3deb917dfb981cbeeb',1.79853128711463832855e+09,4.79853128711463832855e+09,'41a606d294c200da12a77781e64a0618','{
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
    "max_time_s": 5.0,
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
INSERT INTO "cached_cases" VALUES('88534a0421b074170f33023ab809d18e',1.79853128866244268415e+09,4.7985312886624431612e+09,'41a606d294c200da12a77781e64a0618','{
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
    "max_time_s": 5.0,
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
CREATE TABLE file_lists (digest TEXT PRIMARY KEY, listing BLOB NOT NULL);
INSERT INTO "file_lists" VALUES('41a606d294c200da12a77781e64a0618',X'2F7573722F6C69622F7838365F36342D6C696E75782D676E752F6C642D6C696E75782D7838362D36342E736F2E320031343838343938323A3231353030303A31373938353238373135383035323839353634003339343333386130646433303530353734303765643166386163643136353736002F7573722F6C69622F7838365F36342D6C696E75782D676E752F6C6962632E736F2E360031343838343938383A313932323133363A3137393835323837313538303532383935363400002F7573722F6C69622F7838365F36342D6C696E75782D676E752F6C6962666D742E736F2E392E312E30003333323935393A3132353539323A31363631373737303335303030303030303030003733633064323534336531363563353530303433653763386539623965636163002F7573722F6C69622F7838365F36342D6C696E75782D676E752F6C69626763635F732E736F2E31003333323939333A3132353331323A31373434303235313737303030303030303030006432303036646530336630656166633636383665613665376538383239623038002F7573722F6C69622F7838365F36342D6C696E75782D676E752F6C69626D2E736F2E360031343838343939343A3931313930343A31373938353238373135383035323839353634006161663663326239376362343932363465623463363130336339383061376430002F7573722F6C69622F7838365F36342D6C696E75782D676E752F6C6962737464632B2B2E736F2E362E302E3330003333333433303A323139303434303A3137343430323531373730303030303030303000002F6F70742F6F7067617567652F6C69622F6F7067617567652F6E61746976652E736F00353332373139343A333538373635363A3137393835333038373630343531363335303600002F6F70742F6F7067617567652F6C69622F6F7067617567652F6F7067617567652D776F726B657200353332373234313A3539303035363A3137393835333038373938303037323731373200653331636231353232373861653263646534333236366237396636313732383700');
CREATE INDEX cached_cases_by_expiry ON cached_cases (expires_s);
CREATE INDEX cached_cases_by_files ON cached_cases (files);
COMMIT;
