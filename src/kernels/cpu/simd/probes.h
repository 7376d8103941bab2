#pragma once

#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

/// Independent sums: enough to hide the latency of every multiply-add unit.
template <typename V>
inline constexpr int kProbeChains = V::kRegisters * 3 / 4;

template <typename V>
void multiply_add_probe(int64_t steps) {
  using Floats = typename V::Floats;
  Floats sums[kProbeChains<V>];
  Floats factor = Floats{} + 0.7F;
  Floats term = Floats{} + 0.3F;
  V::keep_in_register(factor);
  V::keep_in_register(term);
  OPGAUGE_UNROLL
  for (Floats& sum : sums) sum = term;
  for (; steps > 0; --steps) {
    OPGAUGE_UNROLL
    for (Floats& sum : sums) sum = V::multiply_add(sum, factor, term);
  }
}

/// Reads several streams at once, which keeps more misses in flight. `bytes` is a multiple of 1024.
template <typename V>
void read_probe(const void* data, int64_t bytes) {
  constexpr int64_t kStreams = 8;
  constexpr int64_t kStep = 32;
  const int64_t length = bytes / kStreams / static_cast<int64_t>(sizeof(float));
  for (const auto *next = static_cast<const float*>(data), *end = next + length; next < end;
       next += kStep) {
    OPGAUGE_UNROLL
    for (int64_t stream = 0; stream < kStreams; ++stream) {
      OPGAUGE_UNROLL
      for (int64_t i = 0; i < kStep; i += V::kLanes) {
        auto value = load<V>(next + stream * length + i);
        V::keep_in_register(value);
      }
    }
  }
}

}  // namespace opgauge::cpu::simd
