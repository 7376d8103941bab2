#pragma once

#include <bit>
#include <cstdint>

// The 16-bit floating-point types. Conversions round to nearest even and have no branches, so that
// loops over them vectorise.

namespace opgauge {

constexpr uint32_t select_bits(bool condition, uint32_t if_true, uint32_t if_false) {
  const uint32_t mask = 0U - static_cast<uint32_t>(condition);
  return (if_true & mask) | (if_false & ~mask);
}

struct BFloat16 {
  uint16_t bits;

  BFloat16() = default;
  explicit BFloat16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t rounded = wide + 0x7fff + ((wide >> 16) & 1);
    const bool is_nan = (wide & 0x7fffffff) > 0x7f800000;
    bits = static_cast<uint16_t>((is_nan ? wide | 0x00400000 : rounded) >> 16);
  }
  explicit operator float() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

struct Float16 {
  uint16_t bits;

  Float16() = default;
  explicit Float16(float value) {
    const auto wide = std::bit_cast<uint32_t>(value);
    const uint32_t size = wide & 0x7fffffff;
    const uint32_t normal = (size - (kBiasGap << 23) + 0xfff + ((size >> 13) & 1)) >> 13;
    // The spacing of floats just above 0.5 is that of the subnormals, so the addition rounds.
    const uint32_t subnormal = std::bit_cast<uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0x7ff;
    uint32_t narrow = select_bits(size < ((kBiasGap + 1) << 23), subnormal, normal);
    narrow = select_bits(size >= ((kBiasGap + 31) << 23), 0x7c00, narrow);
    narrow = select_bits(size > 0x7f800000, 0x7e00, narrow);
    bits = static_cast<uint16_t>(narrow | ((wide >> 16) & 0x8000));
  }
  explicit operator float() const {
    const uint32_t size = bits & 0x7fffU;
    const auto subnormal =
        std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(size)) * 0x1p-24F);
    uint32_t wide = select_bits(size < 0x0400, subnormal, (size << 13) + (kBiasGap << 23));
    wide = select_bits(size >= 0x7c00, (size << 13) | 0x7f800000, wide);
    return std::bit_cast<float>(wide | ((bits & 0x8000U) << 16));
  }

 private:
  static constexpr uint32_t kBiasGap = 127 - 15;
};

}  // namespace opgauge
