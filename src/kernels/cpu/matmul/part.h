#pragma once

#include <cstddef>
#include <memory>

#include "base/arithmetic.h"
#include "kernels/cpu/matmul/plan.h"

namespace opgauge::cpu {

/// What one thread computes of each product in its share of the batch.
struct Part {
  const KernelSet& kernels;
  MatmulShape shape;
  DType dtype;
  MatmulPlan plan;
  Range m;
  Range n;
  Range k;
};

/// One product's whole matrices. The rows of c are shape.n apart.
struct Operands {
  const std::byte* a;
  const std::byte* b;
  const float* bias;  ///< May be null.
  std::byte* c;
  DType c_type;
};

/// A way to compute a Part, with the working memory that it needs.
class PartKernel {
 public:
  virtual ~PartKernel() = default;
  virtual void multiply(const Operands& operands) = 0;
};

/// Outer products into register tiles: the general path.
std::unique_ptr<PartKernel> make_tiles_kernel(const Part& part);

/// bfloat16 through the CPU's own instructions for it.
std::unique_ptr<PartKernel> make_pairs_kernel(const Part& part);

/// Dot products along the depth, for a few rows or columns.
std::unique_ptr<PartKernel> make_dots_kernel(const Part& part);

}  // namespace opgauge::cpu
