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

/// Turns random bits into values of a range.
template <typename T>
class Spread {
 public:
  explicit Spread(ValueRange values)
      : low_(static_cast<int64_t>(std::is_integral_v<T> ? values.low : 0)),
        count_(static_cast<uint64_t>(std::is_integral_v<T> ? values.high - values.low + 1 : 0)),
        centre_(static_cast<Real>((values.low + values.high) / 2)),
        step_(static_cast<Real>((values.high - values.low) * 0x1p-32)) {}

  T operator()(uint32_t bits) const {
    const auto whole = static_cast<Real>(static_cast<int32_t>(bits));
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(low_ + static_cast<int64_t>((bits * count_) >> 32));
    } else if constexpr (std::is_same_v<T, double>) {
      return centre_ + (whole + static_cast<int32_t>(scrambled(bits) >> 1) * 0x1p-31) * step_;
    } else {
      return T(centre_ + whole * step_);
    }
  }

 private:
  using Real = std::conditional_t<std::is_same_v<T, double>, double, float>;

  int64_t low_;
  uint64_t count_;
  Real centre_;
  Real step_;
};

template <typename T>
OPGAUGE_VECTORIZED void fill_block(uint64_t key, uint32_t first, uint32_t count, Spread<T> spread,
                                   T* destination) {
  const auto step = static_cast<uint32_t>(key) | 1;
  const auto salt = static_cast<uint32_t>(key >> 32);
  uint32_t counter = first * step + salt;
  for (size_t i = 0; i < count; ++i, counter += step) destination[i] = spread(scrambled(counter));
}

ValueRange usual_values(DType dtype) {
  if (!is_integer(dtype)) return {};
  if (dtype == DType::kBool) return {0, 1};
  if (dtype == DType::kUInt8) return {0, 255};
  return dtype == DType::kInt8 ? ValueRange{-128, 127} : ValueRange{-32768, 32767};
}

}  // namespace

void fill_random(DType dtype, uint64_t seed, Range range, void* destination,
                 std::optional<ValueRange> values) {
  visit(dtype, [&]<typename T>(T) {
    const Spread<T> spread(values.value_or(usual_values(dtype)));
    for (int64_t index = range.begin; index < range.end;) {
      const int64_t count = std::min(range.end - index, kBlock - index % kBlock);
      const uint64_t key = Random(Random(seed).next() + index / kBlock).next();
      fill_block(key, index % kBlock, count, spread,
                 static_cast<T*>(destination) + (index - range.begin));
      index += count;
    }
  });
}

}  // namespace opgauge
