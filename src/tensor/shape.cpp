#include "tensor/shape.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {

std::vector<std::string> split_sizes(std::string_view text) {
  constexpr std::string_view kTimesSign = "×";
  std::string plain = lowercase(text);
  for (size_t at = 0; (at = plain.find(kTimesSign, at)) != std::string::npos;) {
    plain.replace(at, kTimesSign.size(), "x");
  }
  return split(plain, 'x');
}

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (const std::string& piece : split_sizes(text)) {
    const auto size = parse_integer(piece);
    if (!size || *size < 1 || *size > kMostElements) {
      throw InputError(fmt::format("size {} must be a whole number from 1 to 2^56, not '{}'",
                                   shape.size() + 1, piece));
    }
    if (shape.size() == kMostAxes) {
      throw InputError(fmt::format("a tensor has at most {} axes", kMostAxes));
    }
    shape.push_back(*size);
  }
  return shape;
}

std::string format_shape(const Shape& shape) { return fmt::format("{}", fmt::join(shape, "x")); }

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (__builtin_mul_overflow(count, size, &count) || count > kMostElements) {
      throw InputError(fmt::format("a {} tensor cannot fit in any memory", format_shape(shape)));
    }
  }
  return count;
}

Shape row_major_strides(const Shape& shape) {
  Shape strides;
  int64_t stride = element_count(shape);
  for (const int64_t size : shape) strides.push_back(stride /= size);
  return strides;
}

TensorSpec TensorSpec::channels_last(std::string name, DType dtype, const Shape& shape) {
  Shape in_memory = shape;
  std::rotate(in_memory.begin() + 1, in_memory.begin() + 2, in_memory.end());
  Shape strides = row_major_strides(in_memory);
  std::rotate(strides.begin() + 1, strides.end() - 1, strides.end());
  return {std::move(name), dtype, shape, strides};
}

Shape TensorSpec::coordinates_of(int64_t index) const {
  Shape coordinates(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    coordinates[axis] = index / strides[axis] % shape[axis];
  }
  return coordinates;
}

Shape broadcast_shapes(const Shape& first, const Shape& second) {
  const bool first_is_longer = first.size() >= second.size();
  Shape result = first_is_longer ? first : second;
  const Shape& shorter = first_is_longer ? second : first;
  auto size = result.end() - std::ssize(shorter);
  for (const int64_t other : shorter) {
    if (*size != other && *size != 1 && other != 1) {
      throw InputError(fmt::format("{} and {} do not broadcast: sizes {} and {} meet on one axis",
                                   format_shape(first), format_shape(second), *size, other));
    }
    *size = std::max(*size, other);
    ++size;
  }
  return result;
}

Shape broadcast_strides(const Shape& shape, size_t rank) {
  Shape strides = row_major_strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), rank - shape.size(), 0);
  return strides;
}

}  // namespace opgauge
