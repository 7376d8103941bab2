#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

template <typename V, typename From, typename To>
OPGAUGE_INLINE void convert(const From* from, To* to, int64_t count) {
  int64_t i = 0;
  _Pragma("GCC unroll 4") for (; i + V::kLanes <= count; i += V::kLanes) {
    store<V>(to + i, load<V>(from + i));
  }
  if (i < count) store_some<V>(to + i, load_some<V>(from + i, count - i), count - i);
}

template <typename V, typename T>
[[gnu::flatten]] void widen(const Block& from, void* to, int64_t ld) {
  for (int64_t row = 0; row < from.rows; ++row) {
    convert<V>(static_cast<const T*>(from.data) + row * from.ld,
               static_cast<typename V::Scalar*>(to) + row * ld, from.columns);
  }
}

template <typename V, typename T>
[[gnu::flatten]] void narrow(const void* from, void* to, int64_t count) {
  convert<V>(static_cast<const typename V::Scalar*>(from), static_cast<T*>(to), count);
}

/// Reads `Rows` rows side by side: along rows for the prefetcher, and whole cache lines written.
template <typename V, typename T, int Rows>
OPGAUGE_INLINE void pack_rows(const Block from, int64_t top, void* to, int64_t width) {
  const T* source = static_cast<const T*>(from.data) + top * from.ld;
  auto* panel = static_cast<typename V::Scalar*>(to) + top * width;
  for (int64_t left = 0; left < from.columns; left += width, panel += from.rows * width) {
    for (int64_t j = 0; j < width && left + j < from.columns; j += V::kLanes) {
      const int64_t count = from.columns - left - j;
      OPGAUGE_UNROLL
      for (int64_t row = 0; row < Rows; ++row) {
        store<V>(panel + row * width + j, load_some<V>(source + row * from.ld + left + j, count));
      }
    }
  }
}

template <typename V, typename T>
[[gnu::flatten]] void pack_panels(const Block& from, void* to, int64_t width) {
  constexpr int kRows = 8;
  int64_t row = 0;
  for (; row + kRows <= from.rows; row += kRows) pack_rows<V, T, kRows>(from, row, to, width);
  for (; row < from.rows; ++row) pack_rows<V, T, 1>(from, row, to, width);
}

/// Swaps the off-diagonal blocks of `Size` lanes, then those of twice that, up to the whole.
template <typename V, int Size>
OPGAUGE_INLINE void swap_blocks(typename V::Values* rows) {
  if constexpr (Size < V::kLanes) {
    constexpr auto kUpper = [](int i) { return (i & Size) != 0 ? V::kLanes + i - Size : i; };
    constexpr auto kLower = [](int i) { return (i & Size) != 0 ? V::kLanes + i : i + Size; };
    OPGAUGE_UNROLL
    for (int i = 0; i < V::kLanes; ++i) {
      if ((i & Size) != 0) continue;
      const auto upper = shuffle<V, kUpper>(rows[i], rows[i + Size]);
      rows[i + Size] = shuffle<V, kLower>(rows[i], rows[i + Size]);
      rows[i] = upper;
    }
    swap_blocks<V, 2 * Size>(rows);
  }
}

/// Each 4 × 4 block of words, by the shuffles within 128 bits that every target has.
template <typename V>
OPGAUGE_INLINE void transpose_fours(typename V::Values* rows) {
  constexpr auto kLow = [](int i) { return (i & ~3) + (i & 3) / 2 + (i & 1) * V::kLanes; };
  constexpr auto kHigh = [](int i) { return (i & ~3) + (i & 3) / 2 + (i & 1) * V::kLanes + 2; };
  OPGAUGE_UNROLL
  for (int i = 0; i < V::kLanes; i += 4) {
    const auto even_low = shuffle<V, kLow>(rows[i], rows[i + 2]);
    const auto even_high = shuffle<V, kHigh>(rows[i], rows[i + 2]);
    const auto odd_low = shuffle<V, kLow>(rows[i + 1], rows[i + 3]);
    const auto odd_high = shuffle<V, kHigh>(rows[i + 1], rows[i + 3]);
    rows[i] = shuffle<V, kLow>(even_low, odd_low);
    rows[i + 1] = shuffle<V, kHigh>(even_low, odd_low);
    rows[i + 2] = shuffle<V, kLow>(even_high, odd_high);
    rows[i + 3] = shuffle<V, kHigh>(even_high, odd_high);
  }
}

template <typename V>
OPGAUGE_INLINE void transpose_square(typename V::Values* rows) {
  constexpr bool kOfWords = sizeof(typename V::Scalar) == 4;
  if constexpr (kOfWords) transpose_fours<V>(rows);
  swap_blocks<V, kOfWords ? 4 : 1>(rows);
}

template <typename V, typename T>
OPGAUGE_INLINE void transpose_tile(const T* from, int64_t ld_from, typename V::Scalar* to,
                                   int64_t ld_to, int64_t rows, int64_t columns) {
  typename V::Values square[V::kLanes];
  OPGAUGE_UNROLL
  for (int64_t i = 0; i < V::kLanes; ++i, from = opaque(from + ld_from)) {
    square[i] = i < rows ? load_some<V>(from, columns) : typename V::Values{};
  }
  transpose_square<V>(square);
  OPGAUGE_UNROLL
  for (int64_t j = 0; j < V::kLanes; ++j, to = opaque(to + ld_to)) {
    if (j < columns) store_some<V>(to, square[j], rows);
  }
}

template <typename V, typename T>
[[gnu::flatten]] void transpose(const Block& block, void* to, int64_t ld) {
  constexpr int64_t kSide = V::kLanes;
  const Block from = block;
  for (int64_t row = 0; row < from.rows; row += kSide) {
    const int64_t top = overlapping(row, kSide, from.rows);
    const T* source = static_cast<const T*>(from.data) + top * from.ld;
    auto* target = static_cast<typename V::Scalar*>(to) + top;
    for (int64_t column = 0; column < from.columns; column += kSide) {
      const int64_t left = overlapping(column, kSide, from.columns);
      if (from.rows >= kSide && from.columns >= kSide) [[likely]] {
        transpose_tile<V>(source + left, from.ld, target + left * ld, ld, kSide, kSide);
      } else {
        transpose_tile<V>(source + left, from.ld, target + left * ld, ld, from.rows, from.columns);
      }
    }
  }
}

}  // namespace opgauge::cpu::simd
