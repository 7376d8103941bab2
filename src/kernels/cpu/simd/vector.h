#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tensor/dtype.h"

// Everything under simd/ is a template over a target from isa/, which supplies:
//   kIsa, kLanes, kRegisters
//   Scalar, Values, Words          float, and vectors of float and of uint32_t
//   load_float16, store_float16    conversions; narrow_float16 puts two vectors in the bits of one
//   load_shorts, store_shorts      16-bit values to and from the low halves of Words
//   load_bytes                     int8 values, with their signs extended
//   stream, fence                  stores that pass the cache by
//   multiply_add                   kept in place and in order: left alone, GCC spills a full tile
//   multiply_add_doubles           the same for float64
//   multiply_shorts                optional: sums of two 16-bit products in each lane
//   larger, smaller, either_is_nan optional: where the compiler misses the one instruction
//   keep_in_register               hides a value from the optimiser
// Targets live in unnamed namespaces, so no instance is shared with code for another CPU.

#define OPGAUGE_INLINE [[gnu::always_inline]] inline
#define OPGAUGE_UNROLL _Pragma("GCC unroll 32")

namespace opgauge::cpu::simd {

template <typename T, int Lanes>
struct Vector {
  using Type [[gnu::vector_size(sizeof(T) * Lanes)]] = T;
};

template <typename T, int Lanes>
using VectorOf = typename Vector<T, Lanes>::Type;

/// Keeps a pointer or an index in one register. The optimiser would make one for each use, and run
/// out of them.
template <typename T>
OPGAUGE_INLINE T opaque(T value) {
  asm("" : "+r"(value));
  return value;
}

template <typename T>
OPGAUGE_INLINE void prefetch(const T* data, int64_t count) {
  constexpr int64_t kPerLine = 64 / sizeof(T);
  OPGAUGE_UNROLL
  for (int64_t i = 0; i < count; i += kPerLine) __builtin_prefetch(data + i);
}

/// Where the step at `first` starts if the last one goes back over its neighbour so as to be whole.
OPGAUGE_INLINE int64_t overlapping(int64_t first, int64_t step, int64_t total) {
  return first + step <= total || first == 0 ? first : total - step;
}

template <typename V>
OPGAUGE_INLINE typename V::Words round_to_bfloat16(typename V::Words bits) {
  return bits + 0x7fff + ((bits >> 16) & 1);
}

/// Both 8-bit types are float16 with a few bits moved.
template <typename V, int MantissaBits>
OPGAUGE_INLINE typename V::Values load_float8(const Float8<MantissaBits>* from) {
  using Shorts = VectorOf<uint16_t, V::kLanes>;
  Float16 halves[V::kLanes];
  V::store_shorts(halves, V::load_bytes(from) & 0xffff);
  Shorts bits;
  std::memcpy(&bits, halves, sizeof bits);
  if constexpr (MantissaBits == 2) {
    bits <<= 8;
  } else {
    bits = (bits << 7) & 0xbfff;
    bits |= (bits + 0x80) & 0x4000;  // Only NaN carries into the top bit of the exponent.
  }
  std::memcpy(halves, &bits, sizeof bits);
  return MantissaBits == 2 ? V::load_float16(halves) : V::load_float16(halves) * 256;
}

template <typename V, typename T>
OPGAUGE_INLINE typename V::Values load(const T* from) {
  if constexpr (std::is_same_v<T, int8_t>) {
    return V::load_bytes(from);
  } else if constexpr (sizeof(T) == 1) {
    return load_float8<V>(from);
  } else if constexpr (std::is_same_v<T, Float16>) {
    return V::load_float16(from);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return reinterpret_cast<typename V::Values>(V::load_shorts(from) << 16);
  } else {
    typename V::Values value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
}

template <typename V, typename T>
OPGAUGE_INLINE void store(T* to, typename V::Values value) {
  if constexpr (std::is_same_v<T, Float16>) {
    V::store_float16(to, value);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    const auto bits = reinterpret_cast<typename V::Words>(value);
    // Rounding could carry a NaN's payload into its sign.
    const auto is_nan = value != value;  // NOLINT(misc-redundant-expression)
    V::store_shorts(to, (is_nan ? bits | 0x00400000 : round_to_bfloat16<V>(bits)) >> 16);
  } else {
    std::memcpy(to, &value, sizeof value);
  }
}

/// `to` must be aligned if the store is to pass the cache by.
template <typename V>
OPGAUGE_INLINE void store_result(typename V::Scalar* to, typename V::Values value,
                                 bool bypass_cache) {
  if (bypass_cache)
    return V::stream(to, reinterpret_cast<VectorOf<float, sizeof value / 4>>(value));
  store<V>(to, value);
}

template <typename V>
OPGAUGE_INLINE typename V::Words load_words(const void* from) {
  typename V::Words words;
  std::memcpy(&words, from, sizeof words);
  return words;
}

template <typename V>
OPGAUGE_INLINE void store_words(void* to, typename V::Words words) {
  std::memcpy(to, &words, sizeof words);
}

/// Keeps a short loop of stores from becoming a call to memset or memmove.
template <typename V>
OPGAUGE_INLINE typename V::Values opaque_value(typename V::Values value) {
  V::keep_in_register(value);
  return value;
}

template <typename V>
OPGAUGE_INLINE typename V::Values broadcast(typename V::Scalar value) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return typename V::Values{(static_cast<void>(Lane), value)...};
  }(std::make_integer_sequence<int, V::kLanes>{});
}

/// Copies fewer than kLanes values, in pieces of fixed size: a call to memcpy would cost more.
template <typename V, typename T>
OPGAUGE_INLINE void copy_few(T* to, const T* from, int64_t count) {
  OPGAUGE_UNROLL
  for (int piece = V::kLanes / 2; piece > 0; piece /= 2) {
    if ((count & piece) == 0) continue;
    std::memcpy(to, from, piece * sizeof(T));
    to += piece;
    from += piece;
  }
}

/// Up to a vector of values; the other lanes are zero.
template <typename V, typename T>
OPGAUGE_INLINE typename V::Values load_some(const T* from, int64_t count) {
  if (count >= V::kLanes) return load<V>(from);
  T padded[V::kLanes]{};
  copy_few<V>(padded, from, count);
  return load<V>(padded);
}

template <typename V, typename T>
OPGAUGE_INLINE void store_some(T* to, typename V::Values value, int64_t count) {
  if (count >= V::kLanes) return store<V>(to, value);
  T whole[V::kLanes];
  store<V>(whole, value);
  copy_few<V>(to, whole, count);
}

/// Lane i of the result is lane Pick(i) of `first` followed by `second`.
template <typename V, auto Pick>
OPGAUGE_INLINE typename V::Values shuffle(typename V::Values first, typename V::Values second) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(first, second, Pick(Lane)...);
  }(std::make_integer_sequence<int, V::kLanes>{});
}

template <typename V>
OPGAUGE_INLINE typename V::Values even_lanes(typename V::Values first, typename V::Values second) {
  constexpr auto kEven = [](int lane) { return 2 * lane; };
  return shuffle<V, kEven>(first, second);
}

/// `value` if it is the larger, and so `other` if either is NaN: x86's instruction for it.
template <typename V, typename Values>
OPGAUGE_INLINE Values larger(Values value, Values other) {
  if constexpr (requires { V::larger(value, other); }) return V::larger(value, other);
  return value > other ? value : other;
}

template <typename V, typename Values>
OPGAUGE_INLINE Values smaller(Values value, Values other) {
  if constexpr (requires { V::smaller(value, other); }) return V::smaller(value, other);
  return value < other ? value : other;
}

template <typename V, typename Values>
OPGAUGE_INLINE typename V::Words either_is_nan(Values x, Values y) {
  if constexpr (requires { V::either_is_nan(x, y); }) {
    return V::either_is_nan(x, y);
  } else {
    // NOLINTNEXTLINE(misc-redundant-expression)
    return reinterpret_cast<typename V::Words>((x != x) | (y != y));
  }
}

template <typename V, int Distance = V::kLanes / 2>
OPGAUGE_INLINE typename V::Scalar sum_of_lanes(typename V::Values value) {
  if constexpr (Distance == 0) {
    return value[0];
  } else {
    constexpr auto kPartner = [](int lane) { return lane ^ Distance; };
    return sum_of_lanes<V, Distance / 2>(value + shuffle<V, kPartner>(value, value));
  }
}

}  // namespace opgauge::cpu::simd
