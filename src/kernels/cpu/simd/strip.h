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

  template <bool Packs, typename T>
  OPGAUGE_INLINE void multiply_step(const float* const* a, int64_t step, const T* b,
                                    float* packed) {
    Floats b_row[Vectors];
    OPGAUGE_UNROLL
    for (int64_t v = 0; v < Vectors; ++v) {
      b_row[v] = load<V>(b + v * kLanes);
      if constexpr (Packs) store<V>(packed + step * kWidth + v * kLanes, b_row[v]);
    }
    OPGAUGE_UNROLL
    for (int64_t row = 0; row < Rows; ++row) {
      const Floats factor = broadcast<V>(a[row][step]);
      OPGAUGE_UNROLL
      for (int64_t v = 0; v < Vectors; ++v) {
        sums[row][v] = V::multiply_add(sums[row][v], factor, b_row[v]);
      }
    }
  }

  template <bool Packs, typename T>
  OPGAUGE_INLINE void multiply(const Strip& strip, const T* b, float* packed) {
    constexpr int64_t kSteps = 4;
    const int64_t ldb = strip.ldb;
    const int64_t lookahead = strip.b_lookahead;
    for_each([](Floats& sum, int64_t, int64_t) { sum = Floats{}; });
    const float* rows[Rows];
    OPGAUGE_UNROLL
    for (int64_t row = 0; row < Rows; ++row) rows[row] = strip.a + row * strip.lda;
    const auto advance = [&](int64_t steps) {
      OPGAUGE_UNROLL
      for (int64_t step = 0; step < steps; ++step, b = opaque(b + ldb)) {
        if constexpr (Rows > 1) prefetch(b + lookahead, kWidth);
        multiply_step<Packs>(rows, step, b, packed);
      }
      if constexpr (Packs) packed += steps * kWidth;
      OPGAUGE_UNROLL
      for (const float*& row : rows) row = opaque(row + steps);
    };
    int64_t depth = strip.depth;
    for (; depth >= kSteps; depth -= kSteps) advance(kSteps);
    _Pragma("GCC unroll 1") for (; depth > 0; --depth) advance(1);
  }

  template <typename T>
  OPGAUGE_INLINE void write(T* c, int64_t ldc) {
    for_each(
        [&](Floats& sum, int64_t row, int64_t column) { store<V>(c + row * ldc + column, sum); });
  }
};

/// Finishes a tile whose sums are in memory. It may hang over the last column.
template <typename V>
[[gnu::noinline, gnu::flatten]] void write_from_memory(const Strip& shared, const float* sums,
                                                       int64_t rows, int64_t width, int64_t first) {
  const Strip strip = shared;  // A copy, which no store can be suspected of changing.
  visit(strip.c_type, [&]<typename T>(T) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = first; column < first + width && column < strip.columns;
           column += V::kLanes) {
        const int64_t count = strip.columns - column;
        auto value = load<V>(sums + row * width + column - first);
        if (strip.addend != nullptr) {
          value += load_some<V>(strip.addend + row * strip.ld_addend + column, count);
        }
        store_some<V>(static_cast<T*>(strip.c) + row * strip.ldc + column, value, count);
      }
    }
  });
}

template <typename V, int Rows, int Vectors>
OPGAUGE_INLINE void finish_tile(Tile<V, Rows, Vectors>& tile, const Strip& strip, int64_t first) {
  constexpr int64_t kWidth = Tile<V, Rows, Vectors>::kWidth;
  if (first + kWidth > strip.columns) [[unlikely]] {
    float sums[Rows * kWidth];
    tile.write(sums, kWidth);
    write_from_memory<V>(strip, sums, Rows, kWidth, first);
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

/// Asks for this tile of c, and for a piece of the next strip of a.
template <int Rows, int64_t Width>
OPGAUGE_INLINE void prefetch_rows(const Strip& strip, int64_t first) {
  constexpr int64_t kDepthThatHidesAMiss = 48;
  if (strip.depth < kDepthThatHidesAMiss) return;
  OPGAUGE_UNROLL
  for (int64_t row = 0; row < Rows; ++row) {
    if (strip.c_type == DType::kFloat32) {
      prefetch(static_cast<const float*>(strip.c) + row * strip.ldc + first, Width);
    }
    if (2 * first < strip.depth)
      prefetch(strip.a + (Rows + row) * strip.lda + 2 * first, 2 * Width);
  }
}

template <typename V, typename T, int Rows, int Vectors, bool Packs>
[[gnu::flatten]] void multiply_strip(const Strip& strip) {
  using Sums = Tile<V, Rows, Vectors>;
  const T* b = static_cast<const T*>(strip.b);
  for (int64_t first = 0; first < strip.columns; first += Sums::kWidth, b += strip.b_tile_stride) {
    if constexpr (Rows > 1) prefetch_rows<Rows, Sums::kWidth>(strip, first);
    Sums tile;
    tile.template multiply<Packs>(strip, b, Packs ? strip.packed_b + first * strip.depth : nullptr);
    finish_tile(tile, strip, first);
  }
}

}  // namespace opgauge::cpu::simd
