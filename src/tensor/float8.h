#pragma once

#include <bit>
#include <cstdint>

#include "tensor/half.h"

namespace opgauge {

/// The Open Compute Project's 8-bit floating-point types. Conversions round to nearest even and
/// have no branches. E4M3 has no infinities: what is too large for it becomes NaN, as in PyTorch.
template <int MantissaBits>
struct Float8 {
  uint8_t bits;

  Float8() = default;
  explicit Float8(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t size = wide & 0x7fffffff;
    const uint32_t half_step = (1U << (kShift - 1)) - 1 + ((size >> kShift) & 1);
    const uint32_t normal = (size - (kBiasGap << 23) + half_step) >> kShift;
    // The spacing of floats just above this one is that of the subnormals, so the addition rounds.
    constexpr auto kRounder = std::bit_cast<float>((kBiasGap + 1 + kShift) << 23);
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(size) + kRounder) & 0xf;
    uint32_t narrow = select_bits(size < ((kBiasGap + 1) << 23), subnormal, normal);
    narrow = select_bits(narrow > kOverflow, kOverflow, narrow);
    narrow = select_bits(size > 0x7f800000, 0x7f, narrow);
    bits = static_cast<uint8_t>(narrow | ((wide >> 24) & 0x80));
  }
  explicit operator float() const {
    constexpr auto kStep = std::bit_cast<float>((kBiasGap + 1 - MantissaBits) << 23);
    const uint32_t size = bits & 0x7fU;
    const auto subnormal =
        std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * kStep);
    uint32_t wide =
        select_bits(size < (1U << MantissaBits), subnormal, (size << kShift) + (kBiasGap << 23));
    wide = select_bits(size >= kOverflow, (size << kShift) | 0x7f800000, wide);
    return std::bit_cast<float>(wide | ((bits & 0x80U) << 24));
  }

 private:
  static constexpr uint32_t kShift = 23 - MantissaBits;
  static constexpr uint32_t kBiasGap = 127 - ((64 >> MantissaBits) - 1);

  /// The first code past the finite numbers.
  static constexpr uint32_t kOverflow = MantissaBits == 3 ? 0x7f : 0x7c;
};

using Float8E4M3 = Float8<3>;
using Float8E5M2 = Float8<2>;

}  // namespace opgauge
