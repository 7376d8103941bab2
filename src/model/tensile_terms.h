#pragma once

#include <array>
#include <compare>
#include <cstdint>

// The few notions of TensileLite that its generator and the results share.

namespace opgauge {

struct GemmSize {
  int64_t m = 0;
  int64_t n = 0;
  int64_t batch = 1;
  int64_t k = 0;

  /// In TensileLite's order.
  std::array<int64_t, 4> numbers() const { return {m, n, batch, k}; }
  auto operator<=>(const GemmSize&) const = default;
};

/// The part of the result that one workgroup computes.
struct MacroTile {
  int m = 0;
  int n = 0;

  int64_t area() const { return int64_t{m} * n; }
  auto operator<=>(const MacroTile&) const = default;
};

/// One instruction of the hardware: `blocks` results of m x n, from k steps of the sum.
struct Instruction {
  int m = 0;
  int n = 0;
  int k = 0;
  int blocks = 1;

  std::array<int, 4> numbers() const { return {m, n, k, blocks}; }
  auto operator<=>(const Instruction&) const = default;
};

/// How a workgroup's waves cover a macro tile with one instruction. Pairs are along M, then N.
struct MatrixInstruction {
  Instruction instruction;
  int blocks_along_m = 1;
  std::array<int, 2> wave_tile{1, 1};
  std::array<int, 2> waves{1, 1};

  int wave_count() const { return waves[0] * waves[1]; }

  MacroTile tile() const {
    return {instruction.m * blocks_along_m * wave_tile[0] * waves[0],
            instruction.n * (instruction.blocks / blocks_along_m) * wave_tile[1] * waves[1]};
  }

  std::array<int, 9> numbers() const {
    return {instruction.m,      instruction.n,  instruction.k,
            instruction.blocks, blocks_along_m, wave_tile[0],
            wave_tile[1],       waves[0],       waves[1]};
  }

  auto operator<=>(const MatrixInstruction&) const = default;
};

/// A kernel, by the parameters that matter most.
struct KernelOutline {
  MatrixInstruction mi;
  int depth_u = 0;
  int gsu = 1;  ///< 0 with Stream-K.
  int lsu = 1;
  int stream_k = 0;

  bool operator==(const KernelOutline&) const = default;
};

}  // namespace opgauge
