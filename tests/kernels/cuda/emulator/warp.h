#pragma once

#include <array>
#include <cstdint>

#include "fibres.h"
#include "kernels/cuda/card.h"
#include "shared_memory.h"

namespace opgauge::cuda {

float widened(uint16_t bits, bool is_bfloat16);

/// The instructions that a warp's lanes take part in together. The layouts are the PTX ISA's, and
/// are written here apart from the kernels' own.
class Warp {
 public:
  unsigned shuffle_xor(unsigned word, int lanes);

  /// ldmatrix.m8n8.x4.b16. A bank conflict is a Fault.
  void load_matrices(SharedMemory& shared, unsigned* to, int offset, bool transposed);

  /// mma.m16n8k16.row.col with float32 sums.
  void multiply_matrices(float* sums, const unsigned* a, const unsigned* b, bool is_bfloat16);

 private:
  enum class Instruction : uint8_t { kShuffle, kLoad, kLoadTransposed, kMultiply };

  struct Lane {
    Instruction instruction;
    unsigned word;
    unsigned* to;
    const unsigned* a;
    const unsigned* b;
    float* sums;
  };

  template <typename Act>
  void meet(const Lane& lane, const Act& act);
  void load_matrix(SharedMemory& shared, int matrix, bool transposed);
  void multiply(bool is_bfloat16);

  std::array<Lane, kWarpSize> lanes_{};
  Meeting meeting_;
};

}  // namespace opgauge::cuda
