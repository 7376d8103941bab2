#pragma once

#include <algorithm>

#include "kernels/cpu/matmul/part.h"
#include "kernels/cpu/scratch.h"

namespace opgauge::cpu {

/// Walks a Part in cache blocks, and keeps the sums from one block of depth to the next.
class BlockedPart : public PartKernel {
 public:
  explicit BlockedPart(const Part& part)
      : part_(part),
        plan_(part.plan),
        sums_(part.dtype != DType::kFloat32 && plan_.kc < part.k.size() ? plan_.mc * plan_.nc : 0) {
  }

  void multiply(const Operands& operands) final {
    for (int64_t top = part_.m.begin; top < part_.m.end; top += plan_.mc) {
      const Range m{top, std::min(part_.m.end, top + plan_.mc)};
      for (int64_t left = part_.n.begin; left < part_.n.end; left += plan_.nc) {
        const Range n{left, std::min(part_.n.end, left + plan_.nc)};
        for (int64_t front = part_.k.begin; front < part_.k.end; front += plan_.kc) {
          multiply_block(operands, m, n, {front, std::min(part_.k.end, front + plan_.kc)});
        }
      }
    }
  }

 protected:
  virtual void multiply_block(const Operands& operands, Range m, Range n, Range k) = 0;

  /// Points the strip at the block's first row of sums. Between steps of depth they stay float32.
  Strip first_strip(const Operands& operands, Range m, Range n, Range k) const {
    const int64_t ldc = part_.shape.n;
    std::byte* c = operands.c + (m.begin * ldc + n.begin) * size_of(operands.c_type);
    const bool sums_in_c = operands.c_type == DType::kFloat32;
    float* sums = sums_in_c ? reinterpret_cast<float*>(c) : sums_.data();
    const int64_t ld_sums = sums_in_c ? ldc : plan_.nc;
    Strip strip{.addend = sums,
                .ld_addend = ld_sums,
                .c = sums,
                .ldc = ld_sums,
                .c_type = DType::kFloat32,
                .depth = k.size()};
    if (k.begin == part_.k.begin) {
      strip.addend = operands.bias != nullptr ? operands.bias + n.begin : nullptr;
      strip.ld_addend = 0;
    }
    if (k.end == part_.k.end) {
      strip.c = c;
      strip.ldc = ldc;
      strip.c_type = operands.c_type;
    }
    return strip;
  }

  static void move_sums(Strip& strip, int64_t rows, int64_t columns) {
    strip.c =
        static_cast<std::byte*>(strip.c) + (rows * strip.ldc + columns) * size_of(strip.c_type);
    if (strip.addend != nullptr) strip.addend += rows * strip.ld_addend + columns;
  }

  Part part_;
  MatmulPlan plan_;

 private:
  Scratch sums_;
};

}  // namespace opgauge::cpu
