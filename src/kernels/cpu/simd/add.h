#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

/// Adds two vectors as they lie in memory, so that a 16-bit type does twice the lanes per step.
template <typename V, typename T>
OPGAUGE_INLINE typename V::Values add_raw(const T* a, const T* b) {
  using Values = typename V::Values;
  using Words = typename V::Words;
  const auto raw = [](const T* from) { return load<V>(reinterpret_cast<const float*>(from)); };
  if constexpr (std::is_same_v<T, BFloat16>) {
    // Even and odd values are added in place. A NaN sum has no low bits, so it rounds safely.
    const auto sum = [](Words x, Words y) {
      const Values value = reinterpret_cast<Values>(x) + reinterpret_cast<Values>(y);
      return round_to_bfloat16<V>(reinterpret_cast<Words>(value));
    };
    const auto x = reinterpret_cast<Words>(raw(a));
    const auto y = reinterpret_cast<Words>(raw(b));
    const Words odd = sum(x & 0xffff0000, y & 0xffff0000) & 0xffff0000;
    return reinterpret_cast<Values>(odd | (sum(x << 16, y << 16) >> 16));
  } else if constexpr (std::is_same_v<T, Float16>) {
    return V::narrow_float16(load<V>(a) + load<V>(b),
                             load<V>(a + V::kLanes) + load<V>(b + V::kLanes));
  } else {
    return raw(a) + raw(b);
  }
}

template <typename V, typename T, int Vectors, bool Repeats, bool Bypass>
OPGAUGE_INLINE void add_run(const T* a, const T* b, T* c, int64_t count) {
  constexpr int64_t kStep = sizeof(typename V::Values) / sizeof(T);
  T repeated[kStep];
  if constexpr (Repeats) {
    for (T& value : repeated) value = *b;
  }
  const auto sum_at = [&](int64_t i) { return add_raw<V>(a + i, Repeats ? repeated : b + i); };
  const auto put = [&](int64_t i) { store<V>(reinterpret_cast<float*>(c + i), sum_at(i)); };
  if (count < kStep) {
    for (int64_t i = 0; i < count; ++i) {
      c[i] = T(static_cast<float>(a[i]) + static_cast<float>(b[Repeats ? 0 : i]));
    }
    return;
  }
  // The first and last steps overlap their neighbours, so that all between are whole and aligned.
  auto i = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(c) / sizeof(T) % kStep);
  if (i > 0) put(0);
  const auto put_aligned = [&](int64_t at) { Bypass ? V::stream(c + at, sum_at(at)) : put(at); };
  for (; i + Vectors * kStep <= count; i += Vectors * kStep) {
    OPGAUGE_UNROLL
    for (int64_t step = 0; step < Vectors; ++step) put_aligned(i + step * kStep);
  }
  for (; Vectors > 1 && i + kStep <= count; i += kStep) put_aligned(i);
  if (i < count) put(count - kStep);
}

template <typename V, typename T, int Vectors, bool Repeats, bool Bypass>
[[gnu::flatten]] void add_rows(const AddRuns runs) {
  for (int64_t row = 0; row < runs.rows; ++row) {
    add_run<V, T, Vectors, Repeats, Bypass>(static_cast<const T*>(runs.a) + row * runs.a_row_stride,
                                            static_cast<const T*>(runs.b) + row * runs.b_row_stride,
                                            static_cast<T*>(runs.c) + row * runs.count, runs.count);
  }
  if constexpr (Bypass) V::fence();
}

template <typename V, typename T, int Vectors>
void add(const AddRuns& runs) {
  if (runs.b_is_scalar) {
    runs.bypass_cache ? add_rows<V, T, Vectors, true, true>(runs)
                      : add_rows<V, T, Vectors, true, false>(runs);
  } else {
    runs.bypass_cache ? add_rows<V, T, Vectors, false, true>(runs)
                      : add_rows<V, T, Vectors, false, false>(runs);
  }
}

}  // namespace opgauge::cpu::simd
