#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "tensor/half.h"

// Everything under simd/ is a template over a target from isa/, which supplies:
//   kIsa, kLanes, kRegisters
//   Floats, Words                  vectors of float and of uint32_t
//   load_float16, store_float16    conversions; narrow_float16 puts two vectors in the bits of one
//   load_shorts, store_shorts      16-bit values to and from the low halves of Words
//   stream, fence                  stores that pass the cache by
//   multiply_add                   kept in place and in order: left alone, GCC spills a full tile
//   keep_in_register               hides a value from the optimiser
// Targets live in unnamed namespaces, so no instance is shared with code for another CPU.

#define OPGAUGE_INLINE [[gnu::always_inline]] inline
#define OPGAUGE_UNROLL _Pragma("GCC unroll 32")

namespace opgauge::cpu::simd {

/// Keeps a pointer one pointer. The optimiser would make one for each use, and run out of
/// registers.
template <typename T>
OPGAUGE_INLINE T* opaque(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

template <typename T>
OPGAUGE_INLINE void prefetch(const T* data, int64_t count) {
  constexpr int64_t kPerLine = 64 / sizeof(T);
  OPGAUGE_UNROLL
  for (int64_t i = 0; i < count; i += kPerLine) __builtin_prefetch(data + i);
}

template <typename V>
OPGAUGE_INLINE typename V::Words round_to_bfloat16(typename V::Words bits) {
  return bits + 0x7fff + ((bits >> 16) & 1);
}

template <typename V, typename T>
OPGAUGE_INLINE typename V::Floats load(const T* from) {
  if constexpr (std::is_same_v<T, Float16>) {
    return V::load_float16(from);
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return reinterpret_cast<typename V::Floats>(V::load_shorts(from) << 16);
  } else {
    typename V::Floats value;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
}

template <typename V, typename T>
OPGAUGE_INLINE void store(T* to, typename V::Floats value) {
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

template <typename V>
OPGAUGE_INLINE typename V::Floats broadcast(float value) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return typename V::Floats{(static_cast<void>(Lane), value)...};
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
OPGAUGE_INLINE typename V::Floats load_some(const T* from, int64_t count) {
  if (count >= V::kLanes) return load<V>(from);
  T padded[V::kLanes]{};
  copy_few<V>(padded, from, count);
  return load<V>(padded);
}

template <typename V, typename T>
OPGAUGE_INLINE void store_some(T* to, typename V::Floats value, int64_t count) {
  if (count >= V::kLanes) return store<V>(to, value);
  T whole[V::kLanes];
  store<V>(whole, value);
  copy_few<V>(to, whole, count);
}

/// Lane i of the result is lane Pick(i) of `first` followed by `second`.
template <typename V, auto Pick>
OPGAUGE_INLINE typename V::Floats shuffle(typename V::Floats first, typename V::Floats second) {
  return [&]<int... Lane>(std::integer_sequence<int, Lane...>) {
    return __builtin_shufflevector(first, second, Pick(Lane)...);
  }(std::make_integer_sequence<int, V::kLanes>{});
}

template <typename V, int Distance = V::kLanes / 2>
OPGAUGE_INLINE float sum_of_lanes(typename V::Floats value) {
  if constexpr (Distance == 0) {
    return value[0];
  } else {
    constexpr auto kPartner = [](int lane) { return lane ^ Distance; };
    return sum_of_lanes<V, Distance / 2>(value + shuffle<V, kPartner>(value, value));
  }
}

}  // namespace opgauge::cpu::simd
