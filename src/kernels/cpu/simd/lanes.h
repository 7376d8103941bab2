#pragma once

#include "kernels/cpu/simd/vector.h"

// A target's registers, seen as lanes of another type than float. Each is a target in its turn.

namespace opgauge::cpu::simd {

template <typename V>
struct DoubleLanes : V {
  static constexpr int kLanes = V::kLanes / 2;
  using Scalar = double;
  using Values = VectorOf<double, kLanes>;
  using Words = VectorOf<uint64_t, kLanes>;

  static Values multiply_add(Values sum, Values x, Values y) {
    return V::multiply_add_doubles(sum, x, y);
  }
};

/// Unsigned, so that sums wrap; the bits are those of int32 arithmetic.
template <typename V>
struct IntegerLanes : V {
  using Scalar = uint32_t;
  using Values = typename V::Words;

  static Values multiply_add(Values sum, Values x, Values y) {
    sum += x * y;
    V::keep_in_register(sum);
    return sum;
  }
};

/// Each lane of a factor is two 16-bit integers, and both products go to that lane's sum.
template <typename V>
struct ShortPairLanes : IntegerLanes<V> {
  using Values = typename V::Words;

  static Values multiply_add(Values sum, Values x, Values y) {
    sum += V::multiply_shorts(x, y);
    V::keep_in_register(sum);
    return sum;
  }
};

}  // namespace opgauge::cpu::simd
