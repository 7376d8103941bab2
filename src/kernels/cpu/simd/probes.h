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
    for (Floats& sum : sums) {
      sum += factor * term;
      V::keep_in_register(sum);
    }
  }
}

/// `bytes` is a multiple of 1024.
template <typename V>
void read_probe(const void* data, int64_t bytes) {
  const auto* values = static_cast<const float*>(data);
  for (int64_t i = 0; i < bytes / 4; i += 8 * V::kLanes) {
    OPGAUGE_UNROLL
    for (int64_t j = 0; j < 8; ++j) {
      auto value = load<V>(values + i + j * V::kLanes);
      V::keep_in_register(value);
    }
  }
}

}  // namespace opgauge::cpu::simd
