#include "tensor/variation.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "base/vectorized.h"

namespace opgauge {
namespace {

template <typename T>
using RealFor = std::conditional_t<std::is_same_v<T, double>, double, float>;

template <typename T>
OPGAUGE_VECTORIZED void scale(const T* from, float factor, int64_t count, T* to) {
  for (int64_t i = 0; i < count; ++i) to[i] = value_as<T>(value_as<RealFor<T>>(from[i]) * factor);
}

template <typename T>
void set_signs(Signs signs, int64_t count, T* values) {
  for (int64_t i = 0; i < count; ++i) {
    const auto size = std::abs(value_as<RealFor<T>>(values[i]));
    const bool odd = std::popcount(std::bit_cast<uint32_t>(static_cast<float>(size))) % 2 == 1;
    const bool negative = signs == Signs::kNegative || (signs == Signs::kMixed && odd);
    if (std::isfinite(size)) values[i] = value_as<T>(negative ? -size : size);
  }
}

template <typename T>
void vary_run(const T* from, Variation variation, int64_t count, T* to) {
  if (std::is_integral_v<T> || variation.factor == 1) std::memmove(to, from, count * sizeof(T));
  if constexpr (!std::is_integral_v<T>) {
    if (variation.factor != 1) scale(from, variation.factor, count, to);
    if (variation.signs != Signs::kKept) set_signs(variation.signs, count, to);
  }
}

}  // namespace

void vary(DType dtype, const void* source, int64_t count, Variation variation, Range range,
          void* destination) {
  visit(dtype, [&]<typename T>(T) {
    for (int64_t index = range.begin; index < range.end;) {
      const int64_t first = (index + variation.roll) % count;
      const int64_t length = std::min(range.end - index, count - first);
      vary_run(static_cast<const T*>(source) + first, variation, length,
               static_cast<T*>(destination) + (index - range.begin));
      index += length;
    }
  });
}

}  // namespace opgauge
