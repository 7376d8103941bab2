#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

/// See PairKernels::interleave.
template <typename V>
[[gnu::flatten]] void interleave(const Block& block, float* to, int64_t width, int64_t pairs) {
  using Words = typename V::Words;
  const Block from = block;
  // Widening leaves a bfloat16 in the high half of its word.
  const auto high_halves = [&](int64_t row, int64_t column) {
    if (row >= from.rows) return Words{};
    const auto* source = static_cast<const BFloat16*>(from.data) + row * from.ld + column;
    return reinterpret_cast<Words>(load_some<V>(source, from.columns - column));
  };
  for (int64_t pair = 0; pair < pairs; ++pair) {
    float* panel = to + pair * width;
    for (int64_t left = 0; left < from.columns; left += width, panel += pairs * width) {
      for (int64_t j = 0; j < width && left + j < from.columns; j += V::kLanes) {
        const Words both =
            high_halves(2 * pair, left + j) >> 16 | high_halves(2 * pair + 1, left + j);
        store<V>(panel + j, reinterpret_cast<typename V::Floats>(both));
      }
    }
  }
}

}  // namespace opgauge::cpu::simd
