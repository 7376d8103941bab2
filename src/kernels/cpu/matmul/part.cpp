#include "kernels/cpu/matmul/part.h"

namespace opgauge::cpu {

Share share_of_thread(const KernelSet& kernels, const MatmulShape& shape, DType dtype,
                      const MatmulPlan& plan, int64_t thread) {
  const ThreadSplit& split = plan.split;
  const int64_t column_step = plan.path == MatmulPlan::Path::kDots ? 1 : kernels.of(dtype).lanes;
  const int64_t depth_index = thread % split.k;
  return {
      share_of(shape.batch, split.batch, thread / (split.k * split.n * split.m)),
      depth_index,
      {kernels, shape, dtype, plan,
       share_of(shape.m, split.m, thread / (split.k * split.n) % split.m),
       share_of(shape.n, split.n, thread / split.k % split.n, column_step),
       // From the far end, so that the first part, which adds the bias, is never the empty one.
       share_of(shape.k, split.k, split.k - 1 - depth_index, 16)},
  };
}

}  // namespace opgauge::cpu
