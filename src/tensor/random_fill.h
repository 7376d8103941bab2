#pragma once

#include <cstdint>

#include "base/arithmetic.h"
#include "tensor/dtype.h"

namespace opgauge {

/// Writes the elements `range` of the endless sequence that `seed` names: uniform in [-1, 1], with
/// every bit of the mantissa in use. int8 takes all its values, and wider integers those of 16
/// bits. Any stretch can be made again, so no copy need be kept.
void fill_random(DType dtype, uint64_t seed, Range range, void* destination);

}  // namespace opgauge
