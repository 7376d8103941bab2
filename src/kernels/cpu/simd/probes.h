#pragma once

#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

/// Independent sums: enough to hide the latency of every multiply-add unit.
template <typename V>
inline constexpr int kProbeChains = V::kRegisters * 3 / 4;

template <typename V>
void multiply_add_probe(int64_t steps) {
  using Values = typename V::Values;
  Values sums[kProbeChains<V>];
  Values factor = broadcast<V>(static_cast<typename V::Scalar>(0.7));
  Values term = broadcast<V>(static_cast<typename V::Scalar>(0.3));
  V::keep_in_register(factor);
  V::keep_in_register(term);
  OPGAUGE_UNROLL
  for (Values& sum : sums) sum = term;
  for (; steps > 0; --steps) {
    OPGAUGE_UNROLL
    for (Values& sum : sums) {
      V::keep_in_register(factor);  // Or a product that is not fused would be computed only once.
      sum = V::multiply_add(sum, factor, term);
    }
  }
}

/// Reads several streams at once, which keeps more misses in flight. `bytes` is a multiple of 1024.
template <typename V>
[[gnu::flatten]] void read_probe(const void* data, int64_t bytes) {
  constexpr int64_t kStreams = 8;
  constexpr int64_t kStep = 32;
  const int64_t length = bytes / kStreams / static_cast<int64_t>(sizeof(float));
  for (const auto *next = static_cast<const float*>(data), *end = next + length; next < end;
       next += kStep) {
    OPGAUGE_UNROLL
    for (int64_t stream = 0; stream < kStreams; ++stream) {
      OPGAUGE_UNROLL
      for (int64_t i = 0; i < kStep; i += V::kLanes) {
        opaque_value<V>(load<V>(next + stream * length + i));
      }
    }
  }
}

}  // namespace opgauge::cpu::simd
