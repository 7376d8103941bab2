#pragma once

#include <algorithm>

#include "kernels/cpu/matmul/part.h"
#include "kernels/cpu/scratch.h"

namespace opgauge::cpu {

/// Walks a Part in cache blocks, and keeps the sums from one block of depth to the next.
class BlockedPart : public PartKernel {
 public:
  /// With `keeps_sums`, c is not written: each block's sums are left for `finish_block`.
  explicit BlockedPart(const Part& part, bool keeps_sums = false)
      : part_(part),
        keeps_sums_(keeps_sums),
        sums_(keeps_sums || (may_narrow(part) && plan().kc < part.k.size()) ? plan().mc * plan().nc
                                                                            : 0,
              part.sums()) {}

  void multiply(const Operands& operands) final {
    for (int64_t top = part_.m.begin; top < part_.m.end; top += plan().mc) {
      const Range m{top, std::min(part_.m.end, top + plan().mc)};
      for (int64_t left = part_.n.begin; left < part_.n.end; left += plan().nc) {
        const Range n{left, std::min(part_.n.end, left + plan().nc)};
        for (int64_t front = part_.k.begin; front < part_.k.end; front += plan().kc) {
          multiply_block(operands, m, n, {front, std::min(part_.k.end, front + plan().kc)});
        }
        if (keeps_sums_)
          finish_block(operands, m, n, {sums_.data(), plan().nc, m.size(), n.size()});
      }
    }
  }

 protected:
  virtual void multiply_block(const Operands& operands, Range m, Range n, Range k) = 0;
  virtual void finish_block(const Operands& /*operands*/, Range /*m*/, Range /*n*/,
                            const Block& /*sums*/) {}

  const MatmulPlan& plan() const { return part_.plan; }

  /// Points the strip at the block's first row of sums. Between steps of depth they stay wide.
  Strip first_strip(const Operands& operands, Range m, Range n, Range k) const {
    void* c = advanced(operands.c, m.begin * operands.ldc + n.begin, operands.c_type);
    const bool sums_in_c = !keeps_sums_ && operands.c_type == part_.sums();
    void* sums = sums_in_c ? c : sums_.data();
    const int64_t ld_sums = sums_in_c ? operands.ldc : plan().nc;
    Strip strip{.addend = sums,
                .ld_addend = ld_sums,
                .c = sums,
                .ldc = ld_sums,
                .c_type = part_.sums(),
                .depth = k.size()};
    if (k.begin == part_.k.begin) {
      strip.addend = moved(operands.bias, n.begin);
      strip.ld_addend = 0;
      strip.row_bias = moved(operands.row_bias, m.begin);
    }
    if (k.end == part_.k.end && !keeps_sums_) {
      strip.c = c;
      strip.ldc = operands.ldc;
      strip.c_type = operands.c_type;
    }
    return strip;
  }

  void move_sums(Strip& strip, int64_t rows, int64_t columns) const {
    strip.c = advanced(strip.c, rows * strip.ldc + columns, strip.c_type);
    strip.addend = moved(strip.addend, rows * strip.ld_addend + columns);
    strip.row_bias = moved(strip.row_bias, rows);
  }

  Part part_;

 private:
  static bool may_narrow(const Part& part) { return product_type_of(part.dtype) != part.sums(); }

  const void* moved(const void* sums, int64_t count) const {
    return sums != nullptr ? advanced(sums, count, part_.sums()) : nullptr;
  }

  bool keeps_sums_;
  Scratch sums_;
};

}  // namespace opgauge::cpu
