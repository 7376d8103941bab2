#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

/// The dot products of `Few` rows with `Many` rows, starting at row `first` of the many.
template <typename V, typename T, int Few, int Many>
OPGAUGE_INLINE void dot_tile(const Dots& dots, int64_t first) {
  using Values = typename V::Values;
  const T* many = static_cast<const T*>(dots.many) + first * dots.ld_many;
  const auto* few = static_cast<const typename V::Scalar*>(dots.few);
  auto* totals = static_cast<typename V::Scalar*>(dots.sums) + first;
  Values sums[Few][Many]{};
  const auto step = [&](int64_t p, int64_t count) {
    Values theirs[Many];
    OPGAUGE_UNROLL
    for (int64_t j = 0; j < Many; ++j) theirs[j] = load_some<V>(many + j * dots.ld_many + p, count);
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < Few; ++i) {
      const Values ours = load_some<V>(few + i * dots.ld_few + p, count);
      OPGAUGE_UNROLL
      for (int64_t j = 0; j < Many; ++j) sums[i][j] = V::multiply_add(sums[i][j], ours, theirs[j]);
    }
  };
  int64_t p = 0;
  for (; p + V::kLanes <= dots.depth; p += V::kLanes) step(p, V::kLanes);
  if (p < dots.depth) step(p, (dots.depth - p) % V::kLanes);
  OPGAUGE_UNROLL
  for (int64_t i = 0; i < Few; ++i) {
    OPGAUGE_UNROLL
    for (int64_t j = 0; j < Many; ++j) {
      totals[i * dots.ld_sums + j] += sum_of_lanes<V>(sums[i][j]);
    }
  }
}

template <typename V, typename T, int Few>
[[gnu::flatten]] void multiply_dots(const Dots& dots) {
  constexpr int kMany = Few == 1 ? 8 : (V::kRegisters - 1) / (Few + 1) >= 4 ? 4 : 3;
  int64_t row = 0;
  for (; row + kMany <= dots.many_rows; row += kMany) dot_tile<V, T, Few, kMany>(dots, row);
  for (; row < dots.many_rows; ++row) dot_tile<V, T, Few, 1>(dots, row);
}

}  // namespace opgauge::cpu::simd
