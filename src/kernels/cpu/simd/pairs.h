#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/probes.h"
#include "kernels/cpu/simd/strip.h"

namespace opgauge::cpu::simd {

/// See PairKernels::interleave.
template <typename V, typename T>
[[gnu::flatten]] void interleave(const Block& block, void* to, int64_t width, int64_t pairs) {
  using Words = typename V::Words;
  const Block from = block;
  const auto high_halves = [&](int64_t row, int64_t column) {
    if (row >= from.rows) return Words{};
    const T* source = static_cast<const T*>(from.data) + row * from.ld + column;
    const auto wide = reinterpret_cast<Words>(load_some<V>(source, from.columns - column));
    // Widening leaves a bfloat16 in the high half of its word already.
    return std::is_same_v<T, BFloat16> ? wide : wide << 16;
  };
  for (int64_t pair = 0; pair < pairs; ++pair) {
    auto* panel = static_cast<typename V::Scalar*>(to) + pair * width;
    for (int64_t left = 0; left < from.columns; left += width, panel += pairs * width) {
      for (int64_t j = 0; j < width && left + j < from.columns; j += V::kLanes) {
        const Words both =
            high_halves(2 * pair, left + j) >> 16 | high_halves(2 * pair + 1, left + j);
        store<V>(panel + j, reinterpret_cast<typename V::Values>(both));
      }
    }
  }
}

inline constexpr int kPairVectors = 2;

template <typename V>
void multiply_pairs(const Strip& strip, int64_t rows) {
  [&]<int... Row>(std::integer_sequence<int, Row...>) {
    ((rows == Row + 1
          ? multiply_strip<V, typename V::Scalar, Row + 1, kPairVectors, Source::kPacked>(strip)
          : void()),
     ...);
  }(std::make_integer_sequence<int, kTallestTile<V, kPairVectors>>{});
}

template <typename V>
void nothing() {}

/// The usual tiles, for a target whose multiply-add takes pairs.
template <typename V, typename T>
inline constexpr PairKernels kVectorPairKernels{
    .rows = kTallestTile<V, kPairVectors>,
    .columns = int64_t{kPairVectors} * V::kLanes,
    .pair_step = 1,
    .speedup = 2,
    .multiply = multiply_pairs<V>,
    .interleave = interleave<V, T>,
    .begin = nothing<V>,
    .end = nothing<V>,
    .probe = multiply_add_probe<V>,
    .flops_per_probe_step = int64_t{4} * V::kLanes * kProbeChains<V>,
};

}  // namespace opgauge::cpu::simd
