#include "warp.h"

#include <bit>
#include <cmath>

#include "fault.h"
#include "tensor/half.h"

namespace opgauge::cuda {
namespace {

/// Tensor cores round their sums towards zero.
float truncated(double sum) {
  const auto nearest = static_cast<float>(sum);
  return std::abs(nearest) > std::abs(sum) ? std::nextafter(nearest, 0.0F) : nearest;
}

}  // namespace

float widened(uint16_t bits, bool is_bfloat16) {
  return is_bfloat16 ? static_cast<float>(std::bit_cast<BFloat16>(bits))
                     : static_cast<float>(std::bit_cast<Float16>(bits));
}

template <typename Act>
void Warp::meet(const Lane& lane, const Act& act) {
  lanes_[this_fibre() % kWarpSize] = lane;
  meeting_.attend(kWarpSize, [&] {
    for (const Lane& other : lanes_) {
      require(other.instruction == lane.instruction,
              "a warp's lanes are at different instructions");
    }
    act();
  });
}

unsigned Warp::shuffle_xor(unsigned word, int lanes) {
  unsigned result = 0;
  meet({Instruction::kShuffle, word, &result}, [&] {
    for (int lane = 0; lane < kWarpSize; ++lane) *lanes_[lane].to = lanes_.at(lane ^ lanes).word;
  });
  return result;
}

// Lanes 8i to 8i + 7 name the rows of matrix i. Each four lanes receive one row, or if transposed
// one column, two elements each, in their register i.
void Warp::load_matrix(SharedMemory& shared, int matrix, bool transposed) {
  uint16_t rows[8][8];
  unsigned banks = 0;
  for (int row = 0; row < 8; ++row) {
    const auto offset = static_cast<int>(lanes_[matrix * 8 + row].word);
    shared.read(SharedMemory::kSeveral, offset, sizeof(rows[row]), rows[row]);
    banks |= 0xfU << (offset / 4 % 32);
  }
  require(banks == ~0U, "ldmatrix has a bank conflict");
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const auto element = [&](int i) -> unsigned {
      return transposed ? rows[lane % 4 * 2 + i][lane / 4] : rows[lane / 4][lane % 4 * 2 + i];
    };
    lanes_[lane].to[matrix] = element(0) | element(1) << 16;
  }
}

void Warp::load_matrices(SharedMemory& shared, unsigned* to, int offset, bool transposed) {
  meet({transposed ? Instruction::kLoadTransposed : Instruction::kLoad,
        static_cast<unsigned>(offset), to},
       [&] {
         for (int matrix = 0; matrix < 4; ++matrix) load_matrix(shared, matrix, transposed);
       });
}

// With g = lane / 4 and t = lane % 4, element i of a lane's fragment is
//   of a: row g, 8 more for i = 2, 3, 6, 7; column 2t + i % 2, 8 more for i ≥ 4;
//   of b: row 2t + i % 2, 8 more for i ≥ 2; column g;
//   of the sums: row g, 8 more for i ≥ 2; column 2t + i % 2.
void Warp::multiply(bool is_bfloat16) {
  const auto element = [&](const unsigned* registers, int i) {
    return widened(registers[i / 2] >> (i % 2 * 16), is_bfloat16);
  };
  float a[16][16];
  float b[16][8];
  for (int lane = 0; lane < kWarpSize; ++lane) {
    const int g = lane / 4;
    const int t = lane % 4;
    for (int i = 0; i < 8; ++i) {
      a[g + i / 2 % 2 * 8][2 * t + i % 2 + i / 4 * 8] = element(lanes_[lane].a, i);
    }
    for (int i = 0; i < 4; ++i) b[2 * t + i % 2 + i / 2 * 8][g] = element(lanes_[lane].b, i);
  }
  for (int lane = 0; lane < kWarpSize; ++lane) {
    for (int i = 0; i < 4; ++i) {
      double sum = lanes_[lane].sums[i];
      for (int k = 0; k < 16; ++k) sum += a[lane / 4 + i / 2 * 8][k] * b[k][lane % 4 * 2 + i % 2];
      lanes_[lane].sums[i] = truncated(sum);
    }
  }
}

void Warp::multiply_matrices(float* sums, const unsigned* a, const unsigned* b, bool is_bfloat16) {
  meet({Instruction::kMultiply, 0, nullptr, a, b, sums}, [&] { multiply(is_bfloat16); });
}

}  // namespace opgauge::cuda
