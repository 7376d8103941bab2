#pragma once

#include <cstdint>

#include "tensor/dtype.h"

namespace opgauge {

/// Copies `count` values into another type. One of the two types must be float32 or float64.
void convert_elements(DType from_type, const void* from, DType to_type, void* to, int64_t count);

}  // namespace opgauge
