#pragma once

#include <cstdint>
#include <optional>

#include "base/arithmetic.h"
#include "tensor/dtype.h"

namespace opgauge {

/// Both ends are included.
struct ValueRange {
  double low = -1;
  double high = 1;
};

/// Writes the elements `range` of the endless sequence that `seed` names: uniform in `values`, with
/// every bit of the mantissa in use. By default those are [-1, 1]; all of an 8-bit integer's; and
/// those of 16 bits for wider integers. Any stretch can be made again, so no copy need be kept.
void fill_random(DType dtype, uint64_t seed, Range range, void* destination,
                 std::optional<ValueRange> values = std::nullopt);

}  // namespace opgauge
