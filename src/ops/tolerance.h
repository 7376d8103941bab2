#pragma once

#include <cmath>
#include <cstdint>

#include "tensor/dtype.h"

// docs/checking.md gives the reasoning behind these rules.

namespace opgauge {

/// One unit in the last place, so that rounding in any direction passes.
inline double rounding_tolerance(DType dtype, double value) {
  return 2 * info(dtype).unit_roundoff * std::abs(value) + info(dtype).smallest;
}

/// The error of adding `terms` zero-mean terms in the type `sums`, in any order. Rounding errors
/// grow like a random walk, over partial sums that are themselves about √Σterm² in size.
inline double summation_tolerance(DType sums, int64_t terms, double sum_of_squares) {
  const double safety = sums == DType::kFloat64 ? 16 : 8;  // The reference errs as much.
  return safety * info(sums).unit_roundoff * std::sqrt(static_cast<double>(terms) * sum_of_squares);
}

}  // namespace opgauge
