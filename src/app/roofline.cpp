#include "app/roofline.h"

#include <algorithm>

#include "base/affinity.h"
#include "base/arithmetic.h"
#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/thread_pool.h"

namespace opgauge {
namespace {

/// The shortest of the timings that fit in a hundredth of a second, and of three at least.
template <typename Timed>
double best_seconds(Device& device, const Timed& timed) {
  constexpr Seconds kBudget{0.01};
  const Seconds end = device.now() + kBudget;
  Seconds best = Seconds::max();
  for (int tries = 0; tries < 3 || device.now() < end; ++tries) best = std::min(best, timed());
  return std::max(best.count(), 1e-9);
}

template <typename Task>
Seconds time_on_all(Device& device, cpu::ThreadPool& pool, const Task& task) {
  device.start_timer();
  pool.run(pool.size(), task);
  return device.stop_timer();
}

double peak_tflops(Device& device, cpu::ThreadPool& pool, const cpu::KernelSet& kernels,
                   DType dtype) {
  const auto rate = [&](void (*probe)(int64_t), int64_t flops_per_step) {
    constexpr int64_t kSteps = 50000;
    const double seconds = best_seconds(
        device, [&] { return time_on_all(device, pool, [&](int) { probe(kSteps); }); });
    return static_cast<double>(kSteps * flops_per_step * pool.size()) / seconds * 1e-12;
  };
  const double plain = rate(kernels.multiply_add_probe, kernels.flops_per_probe_step);
  if (dtype == DType::kFloat64) return plain / 2;
  const cpu::PairKernels* pairs = kernels.pairs(dtype);
  return pairs != nullptr ? std::max(plain, rate(pairs->probe, pairs->flops_per_probe_step))
                          : plain;
}

/// The better of reading alone and of two reads to one write.
double peak_gbs(Device& device, cpu::ThreadPool& pool, const cpu::KernelSet& kernels,
                int64_t working_set, bool cold) {
  constexpr int64_t kBytesPerTiming = 4 << 20;
  const int64_t third = round_up(ceil_div(working_set, int64_t{3} * pool.size()), 1024);
  const int64_t passes = cold ? 1 : ceil_div(kBytesPerTiming, 3 * third);
  const auto memory = device.allocate(3 * third * pool.size());
  const auto time_passes = [&](const auto& pass) {
    return best_seconds(device, [&] {
      if (cold) device.evict(memory->bytes());
      return time_on_all(device, pool, [&](int thread) {
        for (int64_t i = 0; i < passes; ++i) pass(&memory->bytes()[thread * 3 * third]);
      });
    });
  };
  const double reading = time_passes([&](std::byte* own) { kernels.read_probe(own, 3 * third); });
  const double adding = time_passes([&](std::byte* own) {
    kernels.of(DType::kFloat32)
        .add[1]({own, own + third, own + 2 * third, third / size_of(DType::kFloat32)});
  });
  return static_cast<double>(passes * std::ssize(memory->bytes())) / std::min(reading, adding) *
         1e-9;
}

}  // namespace

Roofline RooflineProbe::measure(const CaseResult& result, const Signature& signature, bool cold) {
  const cpu::KernelSet& kernels = cpu::kernels_for(best_isa());
  const ScopedAffinity unpinned_afterwards(cpus_);
  cpu::ThreadPool pool(static_cast<int>(cpus_.size()));
  pool.run(pool.size(), [&](int thread) { confine_thread({cpus_[thread]}); });

  Roofline highest;
  for (const ImplementationResult& one : result.results) {
    if (!one.throughput) continue;
    highest = {std::max(highest.tflops, one.throughput->tflops),
               std::max(highest.bandwidth_gbs, one.throughput->bandwidth_gbs)};
  }
  // The probes are short. A result above one most likely means that it was disturbed.
  const auto raise = [&](double& best, double seen, const auto& probe) {
    constexpr int kMostTries = 6;
    for (int tries = 0; tries == 0 || (tries < kMostTries && best < seen); ++tries) {
      best = std::max(best, probe(pool));
    }
    // On a busy machine, threads that wait for each other do less than one alone.
    cpu::ThreadPool alone(1);
    if (best < seen) best = std::max(best, probe(alone));
  };
  // Far past the last cache, more bytes measure nothing new.
  const auto beyond_cache = static_cast<double>(std::max<int64_t>(8 * cache_bytes_, 256 << 20));
  const double spare = static_cast<double>(device_.available_memory()) / 2;
  const auto bytes =
      static_cast<int64_t>(std::max(1.0, std::min({signature.bytes(), beyond_cache, spare})));
  double& tflops = best_tflops_[signature.dtype];
  double gbs = 0;
  raise(tflops, highest.tflops, [&](cpu::ThreadPool& threads) {
    return peak_tflops(device_, threads, kernels, signature.dtype);
  });
  raise(gbs, highest.bandwidth_gbs,
        [&](cpu::ThreadPool& threads) { return peak_gbs(device_, threads, kernels, bytes, cold); });
  return {tflops, gbs};
}

}  // namespace opgauge
