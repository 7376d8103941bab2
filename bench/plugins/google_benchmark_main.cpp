// Runs trial.c's kernel under Google Benchmark, on the same size as bench/verdicts.py.

#include <benchmark/benchmark.h>
#include <opgauge/plugin.h>

#include <array>

namespace {

constexpr int64_t kM = 100;
constexpr int64_t kN = 128;
constexpr int64_t kK = 128;

void matmul(benchmark::State& state) {
  alignas(64) static std::array<float, kM * kK> a;
  alignas(64) static std::array<float, kK * kN> b;
  alignas(64) static std::array<float, kM * kN> c;
  a.fill(0.3F);
  b.fill(0.7F);
  std::array a_shape{kM, kK};
  std::array b_shape{kK, kN};
  const std::array inputs{DLTensor{.data = a.data(), .shape = a_shape.data()},
                          DLTensor{.data = b.data(), .shape = b_shape.data()}};
  const DLTensor output{.data = c.data()};
  const opgauge_call call{.inputs = inputs.data(), .outputs = &output};
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize(opgauge_run(&call));
}

BENCHMARK(matmul);

}  // namespace

BENCHMARK_MAIN();
