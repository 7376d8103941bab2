#include <algorithm>
#include <cstring>

#include "kernels/cpu/matmul/part.h"
#include "kernels/cpu/scratch.h"

namespace opgauge::cpu {
namespace {

/// The operand with many rows is read once, where it lies. The few rows of the other are laid along
/// the depth first, unless they already lie so.
class DotsPart : public PartKernel {
 public:
  explicit DotsPart(const Part& part)
      : part_(part),
        typed_(part.kernels.of(part.dtype)),
        few_are_rows_(few_are_rows(part.shape)),
        few_(few_are_rows_ ? part.m : part.n),
        many_(few_are_rows_ ? part.n : part.m),
        few_lie_along_depth_(few_are_rows_ ? !part.shape.transpose_a : part.shape.transpose_b),
        copies_few_(!few_lie_along_depth_ || part.dtype != part.sums()),
        ld_few_(copies_few_ ? padded_stride(part.k.size()) : part.shape.k),
        block_(std::min(part.plan.nc, many_.size())),
        packed_few_(copies_few_ ? few_.size() * ld_few_ : 0, part.sums()),
        sums_(few_.size() * block_, part.sums()) {}

  void multiply(const Operands& operands) override {
    const void* few = prepare_few(operands);
    const void* many = few_are_rows_ ? operands.b : operands.a;
    for (int64_t first = many_.begin; first < many_.end; first += block_) {
      const Range block{first, std::min(many_.end, first + block_)};
      sum_block(few, many, block);
      visit(operands.c_type, [&]<typename T>(T) { write_block<T>(operands, block); });
    }
  }

 private:
  const void* prepare_few(const Operands& operands) const {
    const MatmulShape& s = part_.shape;
    const Range k = part_.k;
    const void* source = few_are_rows_ ? part_.a_at(operands.a, few_.begin, k.begin)
                                       : part_.b_at(operands.b, k.begin, few_.begin);
    if (!copies_few_) return source;
    if (few_lie_along_depth_) {
      typed_.widen({source, s.k, few_.size(), k.size()}, packed_few_.data(), ld_few_);
    } else {
      typed_.transpose({source, few_are_rows_ ? s.m : s.n, k.size(), few_.size()},
                       packed_few_.data(), ld_few_);
    }
    return packed_few_.data();
  }

  void sum_block(const void* few, const void* many, Range block) const {
    const int64_t ld_many = part_.shape.k;
    const int64_t groups = ceil_div(few_.size(), part_.plan.mr);
    std::memset(sums_.data(), 0, few_.size() * block_ * size_of(part_.sums()));
    for (int64_t done = 0; done < part_.k.size(); done += part_.plan.kc) {
      for (int64_t group = 0; group < groups; ++group) {
        const Range rows = share_of(few_.size(), groups, group);
        typed_.dots[rows.size() - 1]({
            .few = advanced(few, rows.begin * ld_few_ + done, part_.sums()),
            .ld_few = ld_few_,
            .many = advanced(many, block.begin * ld_many + part_.k.begin + done, part_.dtype),
            .ld_many = ld_many,
            .many_rows = block.size(),
            .depth = std::min(part_.plan.kc, part_.k.size() - done),
            .sums = sums_.at(rows.begin * block_),
            .ld_sums = block_,
        });
      }
    }
  }

  template <typename T>
  void write_block(const Operands& operands, Range block) const {
    const auto* bias = static_cast<const SumOf<T>*>(operands.bias);
    for (int64_t i = 0; i < few_.size(); ++i) {
      for (int64_t j = 0; j < block.size(); ++j) {
        const int64_t row = few_are_rows_ ? few_.begin + i : block.begin + j;
        const int64_t column = few_are_rows_ ? block.begin + j : few_.begin + i;
        const SumOf<T> sum = sums_.data<SumOf<T>>()[i * block_ + j];
        static_cast<T*>(operands.c)[row * operands.ldc + column] =
            value_as<T>(bias != nullptr ? sum + bias[column] : sum);
      }
    }
  }

  Part part_;
  const TypedKernels& typed_;
  bool few_are_rows_;
  Range few_;
  Range many_;
  bool few_lie_along_depth_;
  bool copies_few_;
  int64_t ld_few_;
  int64_t block_;
  Scratch packed_few_;
  Scratch sums_;
};

}  // namespace

std::unique_ptr<PartKernel> make_dots_kernel(const Part& part) {
  return std::make_unique<DotsPart>(part);
}

}  // namespace opgauge::cpu
