#include "tensor/random_fill.h"

#include <algorithm>

#include "base/random.h"
#include "base/vectorized.h"

namespace opgauge {
namespace {

/// Elements per key. Within a block the counter is 32 bits wide, which vectorises.
constexpr int64_t kBlock = int64_t{1} << 20;

uint32_t scrambled(uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
  return (bits ^ (bits >> 15)) * 0x846ca68bU;
}

template <typename T>
T value_of(uint32_t bits) {
  const auto whole = static_cast<int32_t>(bits);
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(whole >> (sizeof(T) == 1 ? 24 : 16));
  } else if constexpr (std::is_same_v<T, double>) {
    return (whole + static_cast<int32_t>(scrambled(bits) >> 1) * 0x1p-31) * 0x1p-31;
  } else {
    return T(static_cast<float>(whole) * 0x1p-31F);
  }
}

template <typename T>
OPGAUGE_VECTORIZED void fill_block(uint64_t key, uint32_t first, uint32_t count, T* destination) {
  const auto step = static_cast<uint32_t>(key) | 1;
  const auto salt = static_cast<uint32_t>(key >> 32);
  uint32_t counter = first * step + salt;
  for (size_t i = 0; i < count; ++i, counter += step) {
    destination[i] = value_of<T>(scrambled(counter));
  }
}

}  // namespace

void fill_random(DType dtype, uint64_t seed, Range range, void* destination) {
  visit(dtype, [&]<typename T>(T) {
    for (int64_t index = range.begin; index < range.end;) {
      const int64_t count = std::min(range.end - index, kBlock - index % kBlock);
      const uint64_t key = Random(Random(seed).next() + index / kBlock).next();
      fill_block(key, index % kBlock, count, static_cast<T*>(destination) + (index - range.begin));
      index += count;
    }
  });
}

}  // namespace opgauge
