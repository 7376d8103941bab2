#pragma once

#include "matmul_tiles.cuh"

// A warp's product of 16-bit types on the tensor cores, in slices of 16 along K.

using opgauge::cuda::matrix_row;
using opgauge::cuda::sum_place;

/// A warp's patches of 16×16 from one operand.
template <typename Source, int Extent, bool IsA>
struct Patches {
  unsigned at[Extent / 16][4];

  void read(int stage, int slice, int corner) {
    const Place warp = Source::place(corner, 0);
    const Place lane = matrix_row(lane_index(), IsA, Source::kRunsAlongK);
    const int first = Source::in_shared({warp.row + lane.row, warp.column + lane.column});
#pragma unroll
    for (int i = 0; i < Extent / 16; ++i) {
      load_matrices<!Source::kRunsAlongK>(
          at[i], stage + Source::kStart + Source::moved(first, Source::place(i * 16, slice * 16)));
    }
  }
};

struct Slice {
  static constexpr int kDepth = 16;
  static constexpr int kRun = 2;  ///< So many sums in a row are neighbours in c.
  static constexpr int kAcross = kWarpN / 8;

  Patches<OperandA, kWarpM, true> a;
  Patches<OperandB, kWarpN, false> b;

  /// Where a thread's first sum lies in its warp's tile, and each sum from there.
  static Place first_sum() { return sum_place(lane_index(), 0); }
  static constexpr Place sum_step(int i) {
    const Place within = sum_place(0, i % 4);
    return {i / 4 / kAcross * 16 + within.row, i / 4 % kAcross * 8 + within.column};
  }

  void read(int stage, int slice) {
    a.read(stage, slice, warp_corner().row);
    b.read(stage, slice, warp_corner().column);
  }

  void multiply(float* sums) const {
#pragma unroll
    for (int i = 0; i < kWarpM / 16; ++i) {
#pragma unroll
      for (int along = 0; along < kAcross; ++along) {
        // To and fro, so that each product shares an operand with the one before.
        const int j = i % 2 == 0 ? along : kAcross - 1 - along;
        multiply_matrices<Element::kIsBFloat16>(sums + (i * kAcross + j) * 4, a.at[i],
                                                b.at[j / 2] + j % 2 * 2);
      }
    }
  }
};
