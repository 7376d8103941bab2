#pragma once

#include "packs.cuh"

// The element types, under the names that shapes give them, and their conversions.

using int32 = int;
using int64 = long long;
using float32 = float;
using float64 = double;

template <bool IsBFloat16>
struct Float16 {
  static constexpr bool kIsBFloat16 = IsBFloat16;
  unsigned short bits;
};
using float16 = Float16<false>;
using bfloat16 = Float16<true>;

template <int MantissaBits>
struct Float8 {
  static constexpr int kMantissaBits = MantissaBits;
  unsigned char bits;
};
using float8_e4m3 = Float8<3>;
using float8_e5m2 = Float8<2>;

inline float widen(float32 x) { return x; }
inline double widen(float64 x) { return x; }
inline float widen(float16 x) { return from_float16(x.bits); }
inline float widen(bfloat16 x) { return bits_as<float>(static_cast<unsigned>(x.bits) << 16); }
inline float widen(float8_e5m2 x) { return from_float16(x.bits << 8); }

/// Its bits are those of a float16 that is 256 times smaller, subnormals too.
inline float widen(float8_e4m3 x) {
  const unsigned size = x.bits & 0x7f;
  return 256 * from_float16(size == 0x7f ? 0x7fff : (x.bits & 0x80) << 8 | size << 7);
}

/// Rounds to nearest even. What is too large becomes the first code past the finite ones, which
/// for E4M3 is NaN.
template <int MantissaBits>
inline unsigned char to_float8(float value) {
  constexpr int kLeastExponent = MantissaBits == 3 ? 127 - 6 : 127 - 14;  // As float biases it.
  constexpr int kOverflow = MantissaBits == 3 ? 0x7f : 0x7c;
  const unsigned bits = bits_as<unsigned>(value);
  const int exponent = bits >> 23 & 0xff;
  const int binade = exponent < kLeastExponent ? kLeastExponent : lesser(exponent, 127 + 16);
  const float scale = bits_as<float>((2 * 127 + MantissaBits - binade) << 23);
  const int steps = static_cast<int>(rintf(fminf(fabsf(value) * scale, 256)));
  const int code = lesser(((binade - kLeastExponent) << MantissaBits) + steps, kOverflow);
  return (value != value ? 0x7f : code) | (bits >> 24 & 0x80);
}

template <typename To, int Count, typename From>
inline Pack<To, Count> narrow(const From* values) {
  Pack<To, Count> pack;
  if constexpr (sizeof(To) == 2 && Count == 1) {
    pack.at[0].bits = to_pair<To::kIsBFloat16>(values[0], 0);
  } else if constexpr (sizeof(To) == 2) {
    Pack<unsigned, Count / 2> pairs;
#pragma unroll
    for (int i = 0; i < Count / 2; ++i) {
      pairs.at[i] = to_pair<To::kIsBFloat16>(values[2 * i], values[2 * i + 1]);
    }
    pack = bits_as<Pack<To, Count>>(pairs);
  } else {
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      if constexpr (sizeof(To) == 1) {
        pack.at[i].bits = to_float8<To::kMantissaBits>(values[i]);
      } else {
        pack.at[i] = static_cast<To>(values[i]);
      }
    }
  }
  return pack;
}
