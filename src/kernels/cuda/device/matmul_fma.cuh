#pragma once

#include "matmul_tiles.cuh"

// A warp's product in full float32, in slices of 4 along K. Its lanes are 4 rows by 8 columns.

/// A thread's rows of a, or columns of b, 4 deep. It reads vectors the way that the operand runs;
/// if that is along K, neighbouring lanes take neighbouring rows, which lie in other banks.
template <typename Source, int Extent, int Lanes>
struct Strips {
  static constexpr int kCount = Extent / Lanes;
  static constexpr int kRun = Source::kRunsAlongK ? 1 : lesser(kCount, 4);

  float at[kCount][4];

  static constexpr int step(int i) { return i / kRun * Lanes * kRun + i % kRun; }

  void read(int stage, int slice, int first_strip) {
    constexpr int kDeep = Source::kRunsAlongK ? 4 : 1;
    const int first = Source::in_shared(Source::place(first_strip, 0));
#pragma unroll
    for (int k = 0; k < 4; k += kDeep) {
#pragma unroll
      for (int i = 0; i < kCount; i += kRun) {
        const auto vector = read_shared<Pack<float, kRun * kDeep>>(
            stage + Source::kStart + Source::moved(first, Source::place(step(i), slice * 4 + k)));
#pragma unroll
        for (int j = 0; j < kRun * kDeep; ++j) at[i + j % kRun][k + j % kDeep] = vector.at[j];
      }
    }
  }
};

struct Slice {
  using Rows = Strips<OperandA, kWarpM, 4>;
  using Columns = Strips<OperandB, kWarpN, 8>;
  static constexpr int kDepth = 4;
  static constexpr int kRun = Columns::kRun;

  Rows a;
  Columns b;

  static Place first_sum() { return {lane_index() / 8 * Rows::kRun, lane_index() % 8 * kRun}; }
  static constexpr Place sum_step(int i) {
    return {Rows::step(i / Columns::kCount), Columns::step(i % Columns::kCount)};
  }

  void read(int stage, int slice) {
    a.read(stage, slice, warp_corner().row + first_sum().row);
    b.read(stage, slice, warp_corner().column + first_sum().column);
  }

  void multiply(float* sums) const {
#pragma unroll
    for (int k = 0; k < 4; ++k) {
#pragma unroll
      for (int i = 0; i < kSums; ++i) {
        sums[i] = fmaf(a.at[i / Columns::kCount][k], b.at[i % Columns::kCount][k], sums[i]);
      }
    }
  }
};
