#pragma once

#include <limits>

#include "kernels/cpu/simd/vector.h"
#include "kernels/cpu/window_kernels.h"

namespace opgauge::cpu::simd {

/// One way to reduce a window. A NaN never wins a maximum here, since that takes one instruction;
/// watching for one takes half of another, and lets the caller mend the rare result that had any.
template <typename V, WindowOp Op, bool Watches>
struct Reduction {
  using Scalar = typename V::Scalar;
  using Values = typename V::Values;
  static constexpr bool kSums = Op == WindowOp::kSum || Op == WindowOp::kWeightedSum;

  typename V::Words nans{};

  OPGAUGE_INLINE static Values identity() {
    constexpr Scalar kInfinity = std::numeric_limits<Scalar>::infinity();
    if constexpr (kSums) return Values{};
    return broadcast<V>(Op == WindowOp::kMax ? -kInfinity : kInfinity);
  }

  OPGAUGE_INLINE static auto beats(Values value, Values best) {
    return Op == WindowOp::kMax ? value > best : value < best;
  }

  /// The same as combining with the identity, unless it is a NaN that will be mended anyway.
  OPGAUGE_INLINE static Values first(Values value) {
    return kSums || Watches ? value : combine(identity(), value);
  }

  OPGAUGE_INLINE static Values combine(Values so_far, Values value) {
    if constexpr (kSums) return so_far + value;
    return Op == WindowOp::kMax ? larger<V>(value, so_far) : smaller<V>(value, so_far);
  }

  /// Call it for each of `count` values in turn: they are tested two at a time.
  OPGAUGE_INLINE void watch(Values value, Values& previous, int64_t index, int64_t count) {
    if constexpr (Watches) {
      if (index % 2 == 1 || index == count - 1) {
        nans |= either_is_nan<V>(value, index % 2 == 1 ? previous : value);
        V::keep_in_register(nans);
      }
      previous = value;
    }
  }

  OPGAUGE_INLINE bool saw_nan() const {
    return Watches && sum_of_lanes<V>(reinterpret_cast<Values>(nans)) != 0;
  }
};

}  // namespace opgauge::cpu::simd
