#pragma once

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

/// A block of sums that stays in registers for the whole depth.
template <typename V, int Rows, int Vectors>
struct Tile {
  using Floats = typename V::Floats;
  static constexpr int64_t kLanes = V::kLanes;
  static constexpr int64_t kWidth = Vectors * kLanes;

  Floats sums[Rows][Vectors];

  template <typename Visit>
  OPGAUGE_INLINE void for_each(const Visit& visit) {
    OPGAUGE_UNROLL
    for (int64_t row = 0; row < Rows; ++row) {
      OPGAUGE_UNROLL
      for (int64_t v = 0; v < Vectors; ++v) visit(sums[row][v], row, v * kLanes);
    }
  }

  template <typename T>
  OPGAUGE_INLINE void multiply_step(const float* a, int64_t lda, const T* b) {
    Floats b_row[Vectors];
    OPGAUGE_UNROLL
    for (int64_t v = 0; v < Vectors; ++v) b_row[v] = load<V>(b + v * kLanes);
    for_each([&](Floats& sum, int64_t row, int64_t column) {
      sum += a[row * lda] * b_row[column / kLanes];
    });
  }

  template <typename T>
  OPGAUGE_INLINE void multiply(const float* a, int64_t lda, const T* b, int64_t ldb,
                               int64_t depth) {
    constexpr int64_t kSteps = 4;
    for_each([](Floats& sum, int64_t, int64_t) { sum = Floats{}; });
    for (; depth >= kSteps; depth -= kSteps, a += kSteps) {
      OPGAUGE_UNROLL
      for (int64_t step = 0; step < kSteps; ++step, b += ldb) {
        multiply_step(a + step, lda, b);
        asm("" : "+r"(b));  // One pointer, not one per step: the rows of `a` need the registers.
      }
    }
    _Pragma("GCC unroll 1") for (; depth > 0; --depth, ++a, b += ldb) multiply_step(a, lda, b);
  }

  template <typename T>
  OPGAUGE_INLINE void write(T* c, int64_t ldc) {
    for_each(
        [&](Floats& sum, int64_t row, int64_t column) { store<V>(c + row * ldc + column, sum); });
  }
};

/// Finishes a tile that hangs over the last column.
template <typename V, typename T>
[[gnu::noinline]] void write_edge(const Strip& strip, const float* sums, int64_t rows,
                                  int64_t width, int64_t first) {
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t column = first; column < strip.columns; column += V::kLanes) {
      const int64_t count = strip.columns - column;
      auto value = load<V>(sums + row * width + column - first);
      if (strip.addend != nullptr) {
        value += load_some<V>(strip.addend + row * strip.ld_addend + column, count);
      }
      store_some<V>(static_cast<T*>(strip.c) + row * strip.ldc + column, value, count);
    }
  }
}

template <typename V, int Rows, int Vectors>
OPGAUGE_INLINE void finish_tile(Tile<V, Rows, Vectors>& tile, const Strip& strip, int64_t first) {
  constexpr int64_t kWidth = Tile<V, Rows, Vectors>::kWidth;
  if (first + kWidth > strip.columns) [[unlikely]] {
    float sums[Rows * kWidth];
    tile.write(sums, kWidth);
    visit(strip.c_type, [&]<typename T>(T) { write_edge<V, T>(strip, sums, Rows, kWidth, first); });
    return;
  }
  if (strip.addend != nullptr) {
    tile.for_each([addend = strip.addend + first, ld = strip.ld_addend](auto& sum, int64_t row,
                                                                        int64_t column) {
      sum += load<V>(addend + row * ld + column);
    });
  }
  if (strip.c_type == DType::kFloat32) [[likely]] {
    tile.write(static_cast<float*>(strip.c) + first, strip.ldc);
  } else if (strip.c_type == DType::kFloat16) {
    tile.write(static_cast<Float16*>(strip.c) + first, strip.ldc);
  } else {
    tile.write(static_cast<BFloat16*>(strip.c) + first, strip.ldc);
  }
}

template <typename V, typename T, int Rows, int Vectors>
[[gnu::flatten]] void multiply_strip(const Strip& strip) {
  using Sums = Tile<V, Rows, Vectors>;
  const T* b = static_cast<const T*>(strip.b);
  for (int64_t first = 0; first < strip.columns; first += Sums::kWidth, b += strip.b_tile_stride) {
    Sums tile;
    tile.multiply(strip.a, strip.lda, b, strip.ldb, strip.depth);
    finish_tile(tile, strip, first);
  }
}

}  // namespace opgauge::cpu::simd
