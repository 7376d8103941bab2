#pragma once

#include "numbers.cuh"
#include "tile_layout.h"

// How a block's tiles move between global and shared memory. They lie in both the same way round.
// A_WIDTH, B_WIDTH and C_WIDTH are the runs of elements to which each matrix's rows are aligned.

using Element = ELEMENT;
using opgauge::cuda::Place;
using opgauge::cuda::Swizzle;
constexpr int kSize = sizeof(Element);
constexpr int kChunk = Swizzle::kChunk / kSize;
constexpr int kWarpM = BLOCK_M / WARPS_M;
constexpr int kWarpN = BLOCK_N / WARPS_N;
constexpr int kSums = kWarpM * kWarpN / 32;  // Of each thread.
constexpr int kStageBytes = (BLOCK_M + BLOCK_N) * BLOCK_K * kSize;

inline int lane_index() { return thread_index() % 32; }
inline Place warp_corner() {
  const int warp = thread_index() / 32;
  return {warp % WARPS_M * kWarpM, warp / WARPS_M * kWarpN};
}

/// A tile of a matrix whose rows are `Leading` long. In each pass, each thread moves one chunk.
template <int Rows, int Columns, int64 Leading>
struct Tile {
  static constexpr int kChunks = Rows * Columns / kChunk;
  static constexpr int kPasses = (kChunks + THREADS - 1) / THREADS;

  static constexpr Place chunk(int index) {
    return {index / (Columns / kChunk), index % (Columns / kChunk) * kChunk};
  }
  static Place own_chunk() { return chunk(thread_index()); }
  static bool has_own_chunk() { return kChunks >= THREADS || thread_index() < kChunks; }

  static constexpr int64 in_global(Place place) { return place.row * Leading + place.column; }
  static constexpr int in_shared(Place place) {
    return Swizzle{Columns * kSize}.at(place.row, place.column * kSize);
  }
  static constexpr int moved(int offset, Place step) {
    return Swizzle{Columns * kSize}.moved(offset, step.row, step.column * kSize);
  }
};

/// The tiles of a or b, one for each step along K. `Size` is the matrix's other side, `Extent` the
/// tile's, and `Start` the tile's offset in a stage.
template <int64 Size, int Extent, bool RunsAlongK, int Width, int Start>
struct Operand : Tile<RunsAlongK ? Extent : BLOCK_K, RunsAlongK ? BLOCK_K : Extent,
                      RunsAlongK ? SIZE_K : Size> {
  static constexpr bool kRunsAlongK = RunsAlongK;
  static constexpr int kStart = Start;

  const Element* next;  ///< This thread's first chunk of the next step.
  int room;             ///< From that chunk to the matrix's edge, across K.

  static constexpr Place place(int across, int deep) {
    return RunsAlongK ? Place{across, deep} : Place{deep, across};
  }
  static constexpr int across(Place at) { return RunsAlongK ? at.row : at.column; }
  static constexpr int deep(Place at) { return RunsAlongK ? at.column : at.row; }

  Operand(const Element* matrices, int64 item, int64 corner, int64 k)
      : next(matrices + item * Size * SIZE_K +
             (RunsAlongK ? corner * SIZE_K + k : k * Size + corner) +
             Operand::in_global(Operand::own_chunk())),
        room(static_cast<int>(lesser<int64>(Size - corner, Extent)) -
             across(Operand::own_chunk())) {}

  void advance() { next += Operand::in_global(place(0, BLOCK_K)); }

  /// Starts part `part` of `Parts` of the copy into a stage. Only `depth` elements along K are
  /// real; those and whatever lies past the edge become zeros.
  template <int Parts>
  void copy(int stage, int depth, int part) const {
    if (!Operand::has_own_chunk()) return;
    if constexpr (Width * kSize >= 4) {
      constexpr int kEach = (Operand::kPasses + Parts - 1) / Parts;
#pragma unroll
      for (int pass = part * kEach; pass < lesser((part + 1) * kEach, Operand::kPasses); ++pass) {
        const Place step = Operand::chunk(pass * THREADS);
        const Element* from = pinned(next + Operand::in_global(step));
#pragma unroll
        for (int i = 0; i < kChunk; i += Width) {
          const Place at{step.row, step.column + i};
          copy_async<Width * kSize>(target(stage, step) + i * kSize, from + i, is_real(at, depth));
        }
      }
    } else if (part == 0) {
      copy_through_registers(stage, depth);
    }
  }

  /// cp.async has no copy of two bytes. The loads of several passes start before any is used.
  void copy_through_registers(int stage, int depth) const {
    constexpr int kAtOnce = lesser(Operand::kPasses, 4);
#pragma unroll 1
    for (int first = 0; first < Operand::kPasses; first += kAtOnce) {
      unsigned halves[kAtOnce][kChunk];
#pragma unroll
      for (int i = 0; i < kAtOnce * kChunk; ++i) {
        const Place step = Operand::chunk((first + i / kChunk) * THREADS);
        const Place at{step.row, step.column + i % kChunk};
        halves[i / kChunk][i % kChunk] =
            load_half(next + Operand::in_global(at), is_real(at, depth));
      }
#pragma unroll
      for (int pass = 0; pass < kAtOnce; ++pass) {
        Pack<unsigned, kChunk / 2> pairs;
#pragma unroll
        for (int i = 0; i < kChunk; i += 2)
          pairs.at[i / 2] = halves[pass][i] | halves[pass][i + 1] << 16;
        write_shared(target(stage, Operand::chunk((first + pass) * THREADS)), pairs);
      }
    }
  }

  static int target(int stage, Place step) {
    return stage + Start + Operand::moved(Operand::in_shared(Operand::own_chunk()), step);
  }

  bool is_real(Place at, int depth) const {
    return (Size % Extent == 0 || across(at) < room) &&
           (SIZE_K % BLOCK_K == 0 ? depth > 0 : deep(at) < depth - deep(Operand::own_chunk()));
  }
};

using OperandA = Operand<SIZE_M, BLOCK_M, !TRANSPOSE_A, A_WIDTH, 0>;
using OperandB = Operand<SIZE_N, BLOCK_N, TRANSPOSE_B, B_WIDTH, BLOCK_M * BLOCK_K * kSize>;
using Result = Tile<BLOCK_M, BLOCK_N, SIZE_N>;

/// From shared memory to `corner`, where the matrix has `room` for so many rows and columns.
inline void store_result(Element* corner, Place room) {
  if (!Result::has_own_chunk()) return;
  const Place own = Result::chunk(pinned(thread_index()) & (THREADS - 1));
#pragma unroll
  for (int pass = 0; pass < Result::kPasses; ++pass) {
    const Place step = Result::chunk(pass * THREADS);
    const auto runs = read_shared<Pack<Pack<Element, C_WIDTH>, kChunk / C_WIDTH>>(
        Result::moved(Result::in_shared(own), step));
#pragma unroll
    for (int i = 0; i < kChunk; i += C_WIDTH) {
      if ((SIZE_M % BLOCK_M == 0 || own.row + step.row < room.row) &&
          (SIZE_N % BLOCK_N == 0 || own.column + step.column + i < room.column)) {
        store(corner + Result::in_global(own) + Result::in_global(step) + i, runs.at[i / C_WIDTH]);
      }
    }
  }
}
