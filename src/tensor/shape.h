#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensor/dtype.h"

namespace opgauge {

using Shape = std::vector<int64_t>;

inline constexpr size_t kMostAxes = 32;

/// Far above any memory, and low enough that counts of bytes cannot overflow.
inline constexpr int64_t kMostElements = int64_t{1} << 56;

/// The pieces between the times signs of "8x32" or "8×32".
std::vector<std::string> split_sizes(std::string_view text);

/// Reads "8x32x64". Throws InputError.
Shape parse_shape(std::string_view text);
std::string format_shape(const Shape& shape);

/// Throws InputError past kMostElements.
int64_t element_count(const Shape& shape);

Shape row_major_strides(const Shape& shape);

/// The shape that two broadcast to, by NumPy's rules. Throws InputError.
Shape broadcast_shapes(const Shape& first, const Shape& second);

/// Strides that read a dense tensor as one of `rank` axes: 0 along each axis that repeats.
Shape broadcast_strides(const Shape& shape, size_t rank);

/// A dense tensor. Its strides, in elements, may put the axes in any order.
struct TensorSpec {
  std::string name;
  DType dtype = DType::kFloat32;
  Shape shape;
  Shape strides;

  static TensorSpec row_major(std::string name, DType dtype, const Shape& shape) {
    return {std::move(name), dtype, shape, row_major_strides(shape)};
  }

  /// Axis 1 lies innermost in memory.
  static TensorSpec channels_last(std::string name, DType dtype, const Shape& shape);

  /// The coordinates of the element at `index` in memory.
  Shape coordinates_of(int64_t index) const;

  int64_t elements() const { return element_count(shape); }
  int64_t bytes() const { return elements() * size_of(dtype); }
};

}  // namespace opgauge
