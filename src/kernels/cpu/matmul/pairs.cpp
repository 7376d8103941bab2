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
        kernels_(*part.kernels.pairs(part.dtype)),
        transpose_words_(part.kernels.of(DType::kFloat32).transpose),
        ld_rows_(padded_stride(pairs_in(plan().kc))),
        packed_a_(kernels_.rows * ld_rows_),
        packed_b_(pairs_in(plan().kc) * plan().nc),
        staging_(plan().nr * ld_rows_) {}

 private:
  int64_t pairs_in(int64_t depth) const { return round_up(ceil_div(depth, 2), kernels_.pair_step); }

  /// Rows that lie along the depth are pairs already: they only need 16 bits each, and padding.
  void copy_rows(const void* from, int64_t rows, int64_t depth, const Scratch& to) const {
    for (int64_t row = 0; row < rows; ++row) {
      const void* source = advanced(from, row * part_.shape.k, part_.dtype);
      auto* copy = static_cast<int16_t*>(to.at(row * ld_rows_));
      if (part_.dtype == DType::kInt8) {
        std::copy_n(static_cast<const int8_t*>(source), depth, copy);
      } else {
        std::memcpy(copy, source, 2 * depth);
      }
      std::fill(copy + depth, copy + 2 * pairs_in(depth), 0);
    }
  }

  void pack_a(const void* a, Range m, Range k) const {
    const MatmulShape& s = part_.shape;
    const void* source = part_.a_at(a, m.begin, k.begin);
    if (!s.transpose_a) return copy_rows(source, m.size(), k.size(), packed_a_);
    const int64_t pairs = pairs_in(k.size());
    kernels_.interleave({source, s.lda(), k.size(), m.size()}, staging_.data(), plan().nr, pairs);
    transpose_words_({staging_.data(), plan().nr, pairs, m.size()}, packed_a_.data(), ld_rows_);
  }

  void pack_b(const void* b, Range n, Range k) const {
    const MatmulShape& s = part_.shape;
    const int64_t nr = plan().nr;
    const int64_t pairs = pairs_in(k.size());
    if (!s.transpose_b) {
      return kernels_.interleave({part_.b_at(b, k.begin, n.begin), s.ldb(), k.size(), n.size()},
                                 packed_b_.data(), nr, pairs);
    }
    const bool whole_words =
        size_of(part_.dtype) == 2 && k.size() == 2 * pairs && s.k % 2 == 0 && k.begin % 2 == 0;
    for (int64_t column = 0; column < n.size(); column += nr) {
      Block rows{part_.b_at(b, k.begin, n.begin + column), s.k / 2, std::min(nr, n.size() - column),
                 pairs};
      if (!whole_words) {
        copy_rows(rows.data, rows.rows, k.size(), staging_);
        rows = {staging_.data(), ld_rows_, rows.rows, pairs};
      }
      transpose_words_(rows, packed_b_.at(column * pairs), nr);
    }
  }

  void multiply_block(const Operands& operands, Range m, Range n, Range k) override {
    pack_b(operands.b, n, k);
    Strip strip = first_strip(operands, m, n, k);
    strip.a = packed_a_.data();
    strip.lda = ld_rows_;
    strip.b = packed_b_.data();
    strip.ldb = plan().nr;
    strip.depth = pairs_in(k.size());
    strip.b_tile_stride = strip.depth * plan().nr;
    strip.columns = n.size();
    kernels_.begin();
    for (int64_t top = m.begin; top < m.end; top += plan().mr) {
      const Range rows{top, std::min(m.end, top + plan().mr)};
      pack_a(operands.a, rows, k);
      kernels_.multiply(strip, rows.size());
      move_sums(strip, rows.size(), 0);
    }
    kernels_.end();
  }

  const PairKernels& kernels_;
  void (*transpose_words_)(const Block&, void*, int64_t);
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
