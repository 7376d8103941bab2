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
[[gnu::flatten]] void widen(const Block& from, float* to, int64_t ld) {
  for (int64_t row = 0; row < from.rows; ++row) {
    convert<V>(static_cast<const T*>(from.data) + row * from.ld, to + row * ld, from.columns);
  }
}

template <typename V, typename T>
[[gnu::flatten]] void narrow(const float* from, void* to, int64_t count) {
  convert<V>(from, static_cast<T*>(to), count);
}

/// Reads `Rows` rows side by side: along rows for the prefetcher, and whole cache lines written.
template <typename V, typename T, int Rows>
OPGAUGE_INLINE void pack_rows(const Block from, int64_t top, float* to, int64_t width) {
  const T* source = static_cast<const T*>(from.data) + top * from.ld;
  float* panel = to + top * width;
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
[[gnu::flatten]] void pack_panels(const Block& from, float* to, int64_t width) {
  constexpr int kRows = 8;
  int64_t row = 0;
  for (; row + kRows <= from.rows; row += kRows) pack_rows<V, T, kRows>(from, row, to, width);
  for (; row < from.rows; ++row) pack_rows<V, T, 1>(from, row, to, width);
}

/// Swaps the off-diagonal blocks of `Size` lanes, then those of twice that, up to the whole.
template <typename V, int Size>
OPGAUGE_INLINE void swap_blocks(typename V::Floats* rows) {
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

/// First each 4 × 4 block, by the shuffles within 128 bits that every target has.
template <typename V>
OPGAUGE_INLINE void transpose_square(typename V::Floats* rows) {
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
  swap_blocks<V, 4>(rows);
}

template <typename V, typename T>
OPGAUGE_INLINE void transpose_tile(const T* from, int64_t ld_from, float* to, int64_t ld_to,
                                   int64_t rows, int64_t columns) {
  typename V::Floats square[V::kLanes];
  OPGAUGE_UNROLL
  for (int64_t i = 0; i < V::kLanes; ++i) {
    square[i] = i < rows ? load_some<V>(from + i * ld_from, columns) : typename V::Floats{};
  }
  transpose_square<V>(square);
  OPGAUGE_UNROLL
  for (int64_t j = 0; j < V::kLanes; ++j) {
    if (j < columns) store<V>(to + j * ld_to, square[j]);
  }
}

/// Writes whole vectors: `ld` must be at least the block's rows, rounded up to kLanes.
template <typename V, typename T>
[[gnu::flatten]] void transpose(const Block& block, float* to, int64_t ld) {
  const Block from = block;
  for (int64_t top = 0; top < from.rows; top += V::kLanes) {
    const T* source = static_cast<const T*>(from.data) + top * from.ld;
    int64_t left = 0;
    for (; top + V::kLanes <= from.rows && left + V::kLanes <= from.columns; left += V::kLanes) {
      transpose_tile<V>(source + left, from.ld, to + left * ld + top, ld, V::kLanes, V::kLanes);
    }
    for (; left < from.columns; left += V::kLanes) {
      transpose_tile<V>(source + left, from.ld, to + left * ld + top, ld, from.rows - top,
                        from.columns - left);
    }
  }
}

}  // namespace opgauge::cpu::simd
