#pragma once

// Compiled for the device and for the host, so it includes nothing.

namespace opgauge::cuda {

struct Place {
  int row;
  int column;
};

/// Where a tile lies in shared memory. Its rows are a power of two long. Their chunks of 16 bytes
/// are permuted, so that the same chunk of 8 rows in a run lies in 8 different groups of banks.
struct Swizzle {
  static constexpr int kChunk = 16;
  static constexpr int kAllBanks = 128;

  int row_bytes;

  constexpr int at(int row, int byte) const {
    const int line = row_bytes < kAllBanks ? row_bytes : kAllBanks;
    return (row * row_bytes + byte) ^ (row / (kAllBanks / line) % (line / kChunk) * kChunk);
  }

  /// `at(row + rows, byte + bytes)` from `at(row, byte)`, if neither sum carries a bit. With
  /// constant steps, most of it becomes the constant in an instruction.
  constexpr int moved(int offset, int rows, int bytes) const {
    constexpr int kPermuted = kAllBanks - kChunk;
    const int step = at(rows, bytes);
    return (offset ^ (step & kPermuted)) + (step & ~kPermuted);
  }
};

/// The 8 elements that a lane names to ldmatrix, in a 16×16 patch as it lies in memory. The four
/// registers are then mma's operand a, or its operand b twice over. The load must transpose unless
/// the patch's rows run along K.
constexpr Place matrix_row(int lane, bool is_a, bool runs_along_k) {
  const int fast = lane / 8 % 2 * 8;
  const int slow = lane / 16 * 8;
  const bool fast_is_row = is_a == runs_along_k;
  return {(fast_is_row ? fast : slow) + lane % 8, fast_is_row ? slow : fast};
}

/// Which of mma's 16×8 sums a lane has in its register `i`.
constexpr Place sum_place(int lane, int i) { return {lane / 4 + i / 2 * 8, lane % 4 * 2 + i % 2}; }

}  // namespace opgauge::cuda
