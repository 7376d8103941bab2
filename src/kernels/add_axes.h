#pragma once

#include <algorithm>
#include <vector>

#include "tensor/shape.h"

namespace opgauge {

struct AddAxis {
  int64_t size;
  int64_t a_stride;
  int64_t b_stride;
};

/// Innermost first and at least two, with neighbours merged wherever both inputs run on through.
inline std::vector<AddAxis> merged_axes(const Shape& a, const Shape& b) {
  const Shape sum = broadcast_shapes(a, b);
  const Shape a_strides = broadcast_strides(a, sum.size());
  const Shape b_strides = broadcast_strides(b, sum.size());
  std::vector<AddAxis> axes;
  for (size_t i = sum.size(); i-- > 0;) {
    if (sum[i] == 1) continue;
    if (!axes.empty() && a_strides[i] == axes.back().a_stride * axes.back().size &&
        b_strides[i] == axes.back().b_stride * axes.back().size) {
      axes.back().size *= sum[i];
    } else {
      axes.push_back({sum[i], a_strides[i], b_strides[i]});
    }
  }
  axes.resize(std::max<size_t>(axes.size(), 2), {1, 1, 1});
  return axes;
}

}  // namespace opgauge
