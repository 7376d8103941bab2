#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "tensor/dtype.h"

// docs/checking.md gives the reasoning behind these rules.

namespace opgauge {

/// One unit in the last place, so that rounding in any direction passes.
inline double rounding_tolerance(DType dtype, double value) {
  return 2 * info(dtype).unit_roundoff * std::abs(value) + info(dtype).smallest;
}

/// The error of adding `terms` terms in the type `sums`, in any order. Rounding errors grow like a
/// random walk, over partial sums that are about √Σterm² in size, or, where the terms share a sign,
/// like the sum itself.
inline double summation_tolerance(DType sums, int64_t terms, double sum, double sum_of_squares) {
  const double safety = sums == DType::kFloat64 ? 16 : 8;  // The reference errs as much.
  const double partial_sums = std::max(std::sqrt(sum_of_squares), std::abs(sum) / 4);
  return safety * info(sums).unit_roundoff * std::sqrt(static_cast<double>(terms)) * partial_sums;
}

}  // namespace opgauge
