#include "tensor/random_fill.h"

#include <algorithm>

#include "base/random.h"
#include "base/vectorized.h"

namespace opgauge {
namespace {

/// Elements per key. Within a block the counter is 32 bits wide, which vectorises.
constexpr int64_t kBlock = int64_t{1} << 20;

template <typename T>
OPGAUGE_VECTORIZED void fill_block(uint64_t key, uint32_t first, uint32_t count, T* destination) {
  const auto step = static_cast<uint32_t>(key) | 1;
  const auto salt = static_cast<uint32_t>(key >> 32);
  uint32_t counter = first * step + salt;
  for (size_t i = 0; i < count; ++i, counter += step) {
    uint32_t bits = (counter ^ (counter >> 16)) * 0x7feb352dU;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
    destination[i] = T(static_cast<float>(static_cast<int32_t>(bits)) * 0x1p-31F);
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
