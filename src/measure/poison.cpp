#include "measure/poison.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <tuple>

#include "base/vectorized.h"
#include "measure/workspace.h"

namespace opgauge {
namespace {

template <typename Bits>
OPGAUGE_VECTORIZED bool any_has_all(const Bits* values, int64_t count, Bits mask) {
  Bits found = 0;
  for (int64_t i = 0; i < count; ++i) found |= static_cast<Bits>((values[i] & mask) == mask);
  return found != 0;
}

}  // namespace

bool is_poison(const TensorSpec& spec, const void* data, int64_t index) {
  const int64_t size = size_of(spec.dtype);
  const std::byte* element = static_cast<const std::byte*>(data) + index * size;
  return std::count(element, element + size, Workspace::kPoison) == size;
}

std::optional<int64_t> find_suspect(const TensorSpec& spec, const void* data,
                                    const std::function<bool(int64_t)>& matches) {
  constexpr int64_t kPiece = 4096;
  return visit(spec.dtype, [&]<typename T>(T) -> std::optional<int64_t> {
    using Bits = std::tuple_element_t<std::countr_zero(sizeof(T)),
                                      std::tuple<uint8_t, uint16_t, uint32_t, uint64_t>>;
    const Bits mask = [] {
      if constexpr (std::is_integral_v<T>) {
        return std::numeric_limits<Bits>::max();
      } else {
        return std::bit_cast<Bits>(value_as<T>(std::numeric_limits<float>::infinity()));
      }
    }();
    const auto* bits = static_cast<const Bits*>(data);
    for (int64_t first = 0, count = spec.elements(); first < count; first += kPiece) {
      const int64_t end = std::min(count, first + kPiece);
      if (!any_has_all(bits + first, end - first, mask)) continue;
      for (int64_t index = first; index < end; ++index) {
        if ((bits[index] & mask) == mask && matches(index)) return index;
      }
    }
    return std::nullopt;
  });
}

}  // namespace opgauge
