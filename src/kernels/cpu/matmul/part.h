#pragma once

#include <memory>

#include "base/arithmetic.h"
#include "kernels/cpu/matmul/plan.h"

namespace opgauge::cpu {

/// The C++ type of `sum_type_of`. Integers are unsigned, so that their sums wrap.
template <typename T>
using SumOf = std::conditional_t<std::is_integral_v<T>, uint32_t,
                                 std::conditional_t<std::is_same_v<T, double>, double, float>>;

/// What one thread computes of each product in its share of the batch.
struct Part {
  const KernelSet& kernels;
  MatmulShape shape;
  DType dtype;
  MatmulPlan plan;
  Range m;
  Range n;
  Range k;

  DType sums() const { return sum_type_of(dtype); }
  const void* a_at(const void* a, int64_t row, int64_t depth) const {
    return advanced(a, row * shape.a_row_stride() + depth * shape.a_depth_stride(), dtype);
  }
  const void* b_at(const void* b, int64_t depth, int64_t column) const {
    return advanced(b, depth * shape.b_depth_stride() + column * shape.b_column_stride(), dtype);
  }
};

/// The distance between packed rows. The extra line keeps them in different cache sets.
constexpr int64_t padded_stride(int64_t length) { return round_up(length, 32) + 16; }

/// One thread's share of a batch of products.
struct Share {
  Range items;
  int64_t depth_index;  ///< Which of the threads that split the depth it is.
  Part part;

  bool is_empty() const { return part.m.size() == 0 || part.n.size() == 0 || part.k.size() == 0; }
};

Share share_of_thread(const KernelSet& kernels, const MatmulShape& shape, DType dtype,
                      const MatmulPlan& plan, int64_t thread);

/// One product's whole matrices.
struct Operands {
  const void* a;
  const void* b;
  const void* bias;      ///< For each column, in the type of the sums. May be null.
  const void* row_bias;  ///< The same for each row; only the tiles take one.
  void* c;
  int64_t ldc;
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

/// bfloat16 or int8 through the CPU's own instructions for them.
std::unique_ptr<PartKernel> make_pairs_kernel(const Part& part);

/// Dot products along the depth, for a few rows or columns.
std::unique_ptr<PartKernel> make_dots_kernel(const Part& part);

}  // namespace opgauge::cpu
