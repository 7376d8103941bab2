#pragma once

#include <cstdint>

#include "base/arithmetic.h"
#include "tensor/dtype.h"

namespace opgauge {

/// Mixed signs follow the values, so equal values stay equal and a symmetric matrix symmetric.
enum class Signs : uint8_t { kKept, kPositive, kNegative, kMixed };

/// Other values for a tensor, made from those that it has. Integers only ever roll.
struct Variation {
  float factor = 1;
  Signs signs = Signs::kKept;
  int64_t roll = 0;  ///< Element i takes the value of element i + roll, round the end.
};

/// Writes the elements `range` of the varied tensor, which has `count` in all. `source` may be
/// `destination` if nothing rolls.
void vary(DType dtype, const void* source, int64_t count, Variation variation, Range range,
          void* destination);

}  // namespace opgauge
