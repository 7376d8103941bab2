#include <algorithm>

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
        copies_few_(!few_lie_along_depth_ || part.dtype != DType::kFloat32),
        ld_few_(copies_few_ ? round_up(part.k.size(), 32) + 16 : part.shape.k),
        block_(std::min(part.plan.nc, many_.size())),
        packed_few_(copies_few_ ? few_.size() * ld_few_ : 0),
        sums_(few_.size() * block_) {}

  void multiply(const Operands& operands) override {
    const float* few = prepare_few(few_are_rows_ ? operands.a : operands.b);
    const std::byte* many = few_are_rows_ ? operands.b : operands.a;
    for (int64_t first = many_.begin; first < many_.end; first += block_) {
      const Range block{first, std::min(many_.end, first + block_)};
      sum_block(few, many, block);
      visit(operands.c_type, [&]<typename T>(T) {
        write_block(reinterpret_cast<T*>(operands.c), operands.bias, block);
      });
    }
  }

 private:
  const float* prepare_few(const std::byte* matrix) const {
    const MatmulShape& s = part_.shape;
    const Range k = part_.k;
    const int64_t size = size_of(part_.dtype);
    if (!few_lie_along_depth_) {
      const int64_t ld = few_are_rows_ ? s.m : s.n;
      typed_.transpose({matrix + (k.begin * ld + few_.begin) * size, ld, k.size(), few_.size()},
                       packed_few_.data(), ld_few_);
      return packed_few_.data();
    }
    const std::byte* source = matrix + (few_.begin * s.k + k.begin) * size;
    if (!copies_few_) return reinterpret_cast<const float*>(source);
    typed_.widen({source, s.k, few_.size(), k.size()}, packed_few_.data(), ld_few_);
    return packed_few_.data();
  }

  void sum_block(const float* few, const std::byte* many, Range block) const {
    const int64_t ld_many = part_.shape.k;
    const int64_t groups = ceil_div(few_.size(), part_.plan.mr);
    std::fill_n(sums_.data(), few_.size() * block_, 0.0F);
    for (int64_t done = 0; done < part_.k.size(); done += part_.plan.kc) {
      for (int64_t group = 0; group < groups; ++group) {
        const Range rows = share_of(few_.size(), groups, group);
        typed_.dots[rows.size() - 1]({
            .few = few + rows.begin * ld_few_ + done,
            .ld_few = ld_few_,
            .many = many + (block.begin * ld_many + part_.k.begin + done) * size_of(part_.dtype),
            .ld_many = ld_many,
            .many_rows = block.size(),
            .depth = std::min(part_.plan.kc, part_.k.size() - done),
            .sums = sums_.data() + rows.begin * block_,
            .ld_sums = block_,
        });
      }
    }
  }

  template <typename T>
  void write_block(T* c, const float* bias, Range block) const {
    for (int64_t i = 0; i < few_.size(); ++i) {
      for (int64_t j = 0; j < block.size(); ++j) {
        const int64_t row = few_are_rows_ ? few_.begin + i : block.begin + j;
        const int64_t column = few_are_rows_ ? block.begin + j : few_.begin + i;
        const float sum = sums_.data()[i * block_ + j];
        c[row * part_.shape.n + column] = T(bias != nullptr ? sum + bias[column] : sum);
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
