#pragma once

#include <cmath>
#include <limits>

#include "base/random.h"
#include "ops/problem.h"

namespace opgauge {

inline void plant_specials(const TensorSpec& spec, void* data, Random& random) {
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  for (const float special : {kInfinity, -kInfinity, std::numeric_limits<float>::quiet_NaN()}) {
    store_element(spec.dtype, data, random.below(spec.elements()), special);
  }
}

inline bool agrees(double value, const Expected& expected) {
  if (std::isnan(expected.value)) return std::isnan(value);
  if (std::isinf(expected.value)) return value == expected.value;
  return std::abs(value - expected.value) <= expected.tolerance;
}

}  // namespace opgauge
