#pragma once

#include <algorithm>

#include "kernels/cpu/kernel_set.h"
#include "kernels/cpu/simd/vector.h"

namespace opgauge::cpu::simd {

/// Where a strip finds b.
enum class Source : uint8_t { kInPlace, kPacking, kPacked };

/// A tile needs registers for its sums, a row of b and one value of a.
template <typename V, int Vectors>
inline constexpr int kTallestTile =
    std::min(kMostTileRows, (V::kRegisters - Vectors - 1) / Vectors);

/// Such a target streams b from L2 at twice the rate, which flushes L1 within a tile.
template <typename V>
inline constexpr bool kVectorIsALine = sizeof(typename V::Values) == 64;

/// Calls `write` with c in its own type: that of the sums, or from float32 a 16-bit one. `B` is the
/// type of a b that is read in place, which rules some out; else void.
template <typename V, typename B = void, typename Write>
OPGAUGE_INLINE void with_typed_c(const Strip& strip, const Write& write) {
  using Scalar = typename V::Scalar;
  if constexpr (std::is_same_v<Scalar, float> && !std::is_same_v<B, float>) {
    if constexpr (std::is_void_v<B> || std::is_same_v<B, Float16>) {
      if (strip.c_type == DType::kFloat16) [[unlikely]] {
        return write(static_cast<Float16*>(strip.c));
      }
    }
    if constexpr (!std::is_same_v<B, Float16>) {
      if (strip.c_type == DType::kBFloat16) [[unlikely]] {
        return write(static_cast<BFloat16*>(strip.c));
      }
    }
  }
  write(static_cast<Scalar*>(strip.c));
}

/// A block of sums that stays in registers for the whole depth.
template <typename V, int Rows, int Vectors>
struct Tile {
  using Scalar = typename V::Scalar;
  using Values = typename V::Values;
  static constexpr int64_t kLanes = V::kLanes;
  static constexpr int64_t kWidth = Vectors * kLanes;

  Values sums[Rows][Vectors];

  template <typename Visit>
  OPGAUGE_INLINE void for_each(const Visit& visit) {
    OPGAUGE_UNROLL
    for (int64_t row = 0; row < Rows; ++row) {
      OPGAUGE_UNROLL
      for (int64_t v = 0; v < Vectors; ++v) visit(sums[row][v], row, v * kLanes);
    }
  }

  /// Calls `visit` with each sum and its place in a matrix, which one pointer walks down.
  template <typename T, typename Visit>
  OPGAUGE_INLINE void over(T* matrix, int64_t ld, const Visit& visit) {
    for_each([&](Values& sum, int64_t row, int64_t column) {
      if (row > 0 && column == 0) matrix = opaque(matrix + ld);
      visit(sum, matrix + column);
    });
  }

  template <bool Packs, typename T>
  OPGAUGE_INLINE void multiply_step(const Scalar* const* a, int64_t depth, const T* b,
                                    Scalar* packed) {
    Values b_row[Vectors];
    OPGAUGE_UNROLL
    for (int64_t v = 0; v < Vectors; ++v) {
      b_row[v] = load<V>(b + v * kLanes);
      if constexpr (Packs) store<V>(packed + v * kLanes, b_row[v]);
    }
    OPGAUGE_UNROLL
    for (int64_t row = 0; row < Rows; ++row) {
      const Values factor = broadcast<V>(a[row][depth]);
      OPGAUGE_UNROLL
      for (int64_t v = 0; v < Vectors; ++v) {
        sums[row][v] = V::multiply_add(sums[row][v], factor, b_row[v]);
      }
    }
  }

  template <Source From, typename T>
  OPGAUGE_INLINE void multiply(const Strip& strip, const T* b, Scalar* packed) {
    constexpr bool kPacks = From == Source::kPacking;
    constexpr int64_t kSteps = From == Source::kPacked ? 8 : 4;
    // The CPU foresees a slow stream of packed b, and a small tile has no load to spare.
    constexpr bool kIsSmall = Rows * Vectors < (kVectorIsALine<V> ? 12 : 24);
    constexpr bool kPrefetches = From == Source::kPacked ? !kIsSmall : Rows > 1;
    const int64_t ldb = From == Source::kPacked ? kWidth : strip.ldb;
    // With a variable here, GCC keeps a pointer for each prefetch, and spills them.
    const int64_t lookahead = From == Source::kPacked ? kPackedLookahead : strip.b_lookahead;
    const Scalar* rows[Rows];
    OPGAUGE_UNROLL
    for (int64_t row = 0; row < Rows; ++row)
      rows[row] = static_cast<const Scalar*>(strip.a) + row * strip.lda;
    const auto advance = [&](int64_t steps) {
      OPGAUGE_UNROLL
      for (int64_t step = 0; step < steps; ++step, b += ldb) {
        if constexpr (From != Source::kPacked) b = opaque(b);
        if constexpr (kPrefetches) prefetch(b + lookahead, kWidth);
        multiply_step<kPacks>(rows, step, b, kPacks ? packed + step * kWidth : nullptr);
      }
      if constexpr (kPacks) packed += steps * kWidth;
      OPGAUGE_UNROLL
      for (const Scalar*& row : rows) row = opaque(row + steps);
    };
    int64_t depth = strip.depth;
    for (; depth >= kSteps; depth -= kSteps) advance(kSteps);
    _Pragma("GCC unroll 1") for (; depth > 0; --depth) advance(1);
  }

  OPGAUGE_INLINE void start(const Scalar* row_bias) {
    if (row_bias == nullptr) return for_each([](Values& sum, int64_t, int64_t) { sum = Values{}; });
    for_each([&](Values& sum, int64_t row, int64_t) { sum = broadcast<V>(row_bias[row]); });
  }

  template <typename T>
  OPGAUGE_INLINE void write(T* c, int64_t ldc) {
    over(c, ldc, [](Values& sum, T* place) { store<V>(place, sum); });
  }
};

/// Finishes a tile whose sums are in memory. It may hang over the last column.
template <typename V>
[[gnu::noinline, gnu::flatten]] void write_from_memory(const Strip& shared,
                                                       const typename V::Scalar* sums, int64_t rows,
                                                       int64_t width, int64_t first) {
  const Strip strip = shared;  // A copy, which no store can be suspected of changing.
  const auto* addend = static_cast<const typename V::Scalar*>(strip.addend);
  with_typed_c<V>(strip, [&](auto* c) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = first; column < first + width && column < strip.columns;
           column += V::kLanes) {
        const int64_t count = strip.columns - column;
        auto value = load<V>(sums + row * width + column - first);
        if (addend != nullptr)
          value += load_some<V>(addend + row * strip.ld_addend + column, count);
        store_some<V>(c + row * strip.ldc + column, value, count);
      }
    }
  });
}

template <typename B, typename V, int Rows, int Vectors>
OPGAUGE_INLINE void finish_tile(Tile<V, Rows, Vectors>& tile, const Strip& strip, int64_t first) {
  using Scalar = typename V::Scalar;
  constexpr int64_t kWidth = Tile<V, Rows, Vectors>::kWidth;
  if (first + kWidth > strip.columns) [[unlikely]] {
    Scalar sums[Rows * kWidth];
    tile.write(sums, kWidth);
    write_from_memory<V>(strip, sums, Rows, kWidth, first);
    return;
  }
  if (strip.addend != nullptr) {
    tile.over(static_cast<const Scalar*>(strip.addend) + first, strip.ld_addend,
              [](auto& sum, const Scalar* addend) { sum += load<V>(addend); });
  }
  with_typed_c<V, B>(strip, [&](auto* c) { tile.write(c + first, strip.ldc); });
}

/// Asks for this tile of c, and for a piece of the next strip of a if L1 can keep it.
template <typename V, int Rows, int64_t Width>
OPGAUGE_INLINE void prefetch_rows(const Strip& strip, int64_t first) {
  using Scalar = typename V::Scalar;
  constexpr int64_t kDepthThatHidesAMiss = kVectorIsALine<V> ? 128 : 48;
  if (strip.depth < kDepthThatHidesAMiss) return;
  const auto down = [](const void* matrix, int64_t offset, int64_t ld, int64_t count) {
    const Scalar* row = static_cast<const Scalar*>(matrix) + offset;
    OPGAUGE_UNROLL
    for (int64_t i = 0; i < Rows; ++i, row = opaque(row + ld)) prefetch(row, count);
  };
  if (strip.c_type != DType::kFloat16 && strip.c_type != DType::kBFloat16) {
    down(strip.c, first, strip.ldc, Width);
  }
  if (!kVectorIsALine<V> && 2 * first < strip.depth) {
    down(strip.a, Rows * strip.lda + 2 * first, strip.lda, 2 * Width);
  }
}

template <typename V, typename T, int Rows, int Vectors, Source From>
[[gnu::flatten]] void multiply_strip(const Strip& strip) {
  using Scalar = typename V::Scalar;
  using Sums = Tile<V, Rows, Vectors>;
  const T* b = static_cast<const T*>(strip.b);
  for (int64_t first = 0; first < strip.columns; first += Sums::kWidth, b += strip.b_tile_stride) {
    if constexpr (Rows > 1) prefetch_rows<V, Rows, Sums::kWidth>(strip, first);
    Sums tile;
    tile.start(static_cast<const Scalar*>(strip.row_bias));
    tile.template multiply<From>(strip, b,
                                 From == Source::kPacking
                                     ? static_cast<Scalar*>(strip.packed_b) + first * strip.depth
                                     : nullptr);
    finish_tile<std::conditional_t<From == Source::kPacked, void, T>>(tile, strip, first);
  }
}

}  // namespace opgauge::cpu::simd
