#pragma once

#include <cstdint>

namespace opgauge {

constexpr int64_t ceil_div(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

constexpr int64_t round_up(int64_t value, int64_t step) { return ceil_div(value, step) * step; }

/// Rounds towards minus infinity. `divisor` is positive.
constexpr int64_t floor_div(int64_t value, int64_t divisor) {
  return value / divisor - (value % divisor < 0 ? 1 : 0);
}

/// The size of equal blocks, none much above `most`, that cover `total`.
constexpr int64_t even_block(int64_t total, int64_t most, int64_t step = 1) {
  return round_up(ceil_div(total, ceil_div(total, most > step ? most : step)), step);
}

struct Range {
  int64_t begin = 0;
  int64_t end = 0;

  constexpr int64_t size() const { return end - begin; }
  friend constexpr bool operator==(Range, Range) = default;
};

/// Part `index` of [0, total), cut into `parts` nearly equal pieces at multiples of `step`.
constexpr Range share_of(int64_t total, int64_t parts, int64_t index, int64_t step = 1) {
  if (parts == 1) return {0, total};
  const int64_t steps = ceil_div(total, step);
  const int64_t begin = steps * index / parts * step;
  const int64_t end = steps * (index + 1) / parts * step;
  return {begin < total ? begin : total, end < total ? end : total};
}

}  // namespace opgauge
