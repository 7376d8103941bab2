#include <algorithm>
#include <cstring>

#include "kernels/cpu/matmul/blocked.h"

namespace opgauge::cpu {
namespace {

/// Once depths are paired into words, the float32 transpose moves them as it would floats.
class PairsPart : public BlockedPart {
 public:
  explicit PairsPart(const Part& part)
      : BlockedPart(part),
        kernels_(*part.kernels.pairs),
        transpose_words_(part.kernels.of(DType::kFloat32).transpose),
        // The extra line keeps the rows of a strip in different cache sets.
        ld_rows_(round_up(pairs_in(plan_.kc), 32) + 16),
        packed_a_(kernels_.rows * ld_rows_),
        packed_b_(pairs_in(plan_.kc) * plan_.nc),
        staging_(plan_.nr * ld_rows_) {}

 private:
  int64_t pairs_in(int64_t depth) const { return round_up(ceil_div(depth, 2), kernels_.pair_step); }

  /// Rows that lie along the depth are pairs already: they only need padding.
  void copy_rows(const BFloat16* from, int64_t rows, int64_t depth, float* to) const {
    for (int64_t row = 0; row < rows; ++row) {
      auto* copy = reinterpret_cast<std::byte*>(to + row * ld_rows_);
      std::memcpy(copy, from + row * part_.shape.k, 2 * depth);
      std::memset(copy + 2 * depth, 0, 2 * (2 * pairs_in(depth) - depth));
    }
  }

  void pack_a(const BFloat16* a, Range m, Range k) const {
    const MatmulShape& s = part_.shape;
    const BFloat16* source = a + m.begin * s.a_row_stride() + k.begin * s.a_depth_stride();
    if (!s.transpose_a) return copy_rows(source, m.size(), k.size(), packed_a_.data());
    const int64_t pairs = pairs_in(k.size());
    kernels_.interleave({source, s.lda(), k.size(), m.size()}, staging_.data(), plan_.nr, pairs);
    transpose_words_({staging_.data(), plan_.nr, pairs, m.size()}, packed_a_.data(), ld_rows_);
  }

  void pack_b(const BFloat16* b, Range n, Range k) const {
    const MatmulShape& s = part_.shape;
    const BFloat16* source = b + k.begin * s.b_depth_stride() + n.begin * s.b_column_stride();
    const int64_t pairs = pairs_in(k.size());
    if (!s.transpose_b) {
      return kernels_.interleave({source, s.ldb(), k.size(), n.size()}, packed_b_.data(), plan_.nr,
                                 pairs);
    }
    const bool whole_words = k.size() == 2 * pairs && s.k % 2 == 0 && k.begin % 2 == 0;
    for (int64_t column = 0; column < n.size(); column += plan_.nr) {
      Block rows{source + column * s.k, s.k / 2, std::min(plan_.nr, n.size() - column), pairs};
      if (!whole_words) {
        copy_rows(source + column * s.k, rows.rows, k.size(), staging_.data());
        rows = {staging_.data(), ld_rows_, rows.rows, pairs};
      }
      transpose_words_(rows, packed_b_.data() + column * pairs, plan_.nr);
    }
  }

  void multiply_block(const Operands& operands, Range m, Range n, Range k) override {
    pack_b(reinterpret_cast<const BFloat16*>(operands.b), n, k);
    Strip strip = first_strip(operands, m, n, k);
    strip.a = packed_a_.data();
    strip.lda = ld_rows_;
    strip.b = packed_b_.data();
    strip.ldb = plan_.nr;
    strip.depth = pairs_in(k.size());
    strip.b_tile_stride = strip.depth * plan_.nr;
    strip.b_lookahead = 8 * plan_.nr;
    strip.columns = n.size();
    kernels_.begin();
    for (int64_t top = m.begin; top < m.end; top += plan_.mr) {
      const Range rows{top, std::min(m.end, top + plan_.mr)};
      pack_a(reinterpret_cast<const BFloat16*>(operands.a), rows, k);
      kernels_.multiply(strip, rows.size());
      move_sums(strip, rows.size(), 0);
    }
    kernels_.end();
  }

  const PairKernels& kernels_;
  void (*transpose_words_)(const Block&, float*, int64_t);
  int64_t ld_rows_;
  Scratch packed_a_;
  Scratch packed_b_;
  Scratch staging_;
};

}  // namespace

std::unique_ptr<PartKernel> make_pairs_kernel(const Part& part) {
  return std::make_unique<PairsPart>(part);
}

}  // namespace opgauge::cpu
