#pragma once

#include <functional>
#include <optional>

#include "tensor/shape.h"

namespace opgauge {

bool is_poison(const TensorSpec& spec, const void* data, int64_t index);

/// The first element that may be poison and that `matches`. Those are the ones that are not finite,
/// or in an integer type the ones with every bit set.
std::optional<int64_t> find_suspect(const TensorSpec& spec, const void* data,
                                    const std::function<bool(int64_t)>& matches);

}  // namespace opgauge
