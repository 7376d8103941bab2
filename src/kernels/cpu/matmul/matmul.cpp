#include "kernels/cpu/matmul/matmul.h"

#include <algorithm>
#include <vector>

#include "kernels/cpu/matmul/part.h"
#include "kernels/cpu/scratch.h"
#include "kernels/cpu/thread_pool.h"

namespace opgauge::cpu {
namespace {

/// By MatmulPlan::Path.
constexpr std::array kPartKernels{make_tiles_kernel, make_dots_kernel, make_pairs_kernel};

/// One column from a transposed a is better computed as one row: c' = b' · a'.
bool swaps_operands(const MatmulShape& shape) {
  return shape.n == 1 && shape.m > 1 && shape.transpose_a;
}

/// A matrix of one row or column lies the same either way round: take the way that is read faster.
MatmulShape simplified(MatmulShape shape) {
  if (swaps_operands(shape))
    return {.n = shape.m, .k = shape.k, .batch = shape.batch, .bias = shape.bias};
  if (shape.m == 1) shape.transpose_a = false;
  if (shape.n == 1) shape.transpose_b = true;
  return shape;
}

/// Shares the product among threads. They pack for themselves and meet only at the end.
class Matmul : public Kernel {
 public:
  Matmul(const KernelSet& kernels, const MatmulShape& shape, DType dtype, const MatmulPlan& plan)
      : kernels_(kernels),
        s_(simplified(shape)),
        swapped_(swaps_operands(shape)),
        dtype_(dtype),
        plan_(plan),
        outputs_(s_.batch * s_.m * s_.n),
        partial_stride_(round_up(outputs_, 32)),
        partials_(plan.split.k > 1 ? plan.split.k * partial_stride_ : 0),
        wide_bias_(s_.bias ? s_.n : 0),
        shares_(plan.split.count()),
        pool_(plan.split.count()) {
    for (int thread = 0; thread < pool_.size(); ++thread) shares_[thread] = share_for(thread);
  }

  void run(std::span<const void* const> inputs, std::span<void* const> outputs) override {
    const Operands whole{static_cast<const std::byte*>(inputs[swapped_ ? 1 : 0]),
                         static_cast<const std::byte*>(inputs[swapped_ ? 0 : 1]),
                         s_.bias ? float_bias(inputs[2]) : nullptr,
                         static_cast<std::byte*>(outputs[0]), dtype_};
    pool_.run(pool_.size(), [this, whole](int thread) { multiply(shares_[thread], whole); });
    if (plan_.split.k == 1) return;
    constexpr int64_t kSumsWorthAThread = 8192;
    const auto threads = static_cast<int>(
        std::clamp<int64_t>(outputs_ * plan_.split.k / kSumsWorthAThread, 1, pool_.size()));
    pool_.run(threads,
              [&](int thread) { add_partials(share_of(outputs_, threads, thread, 32), whole.c); });
  }

  Settings parameters() const override { return plan_.as_parameters(); }

 private:
  struct Share {
    Range items;
    int64_t depth_index = 0;
    std::unique_ptr<PartKernel> kernel;  ///< Null if there is nothing to do.
  };

  Share share_for(int64_t thread) const {
    const ThreadSplit& split = plan_.split;
    const bool dots = plan_.path == MatmulPlan::Path::kDots;
    const int64_t depth_index = thread % split.k;
    const Part part{
        kernels_,
        s_,
        dtype_,
        plan_,
        share_of(s_.m, split.m, thread / (split.k * split.n) % split.m),
        share_of(s_.n, split.n, thread / split.k % split.n, dots ? 1 : kernels_.lanes),
        // From the far end, so that the first part, which adds the bias, is never the empty one.
        share_of(s_.k, split.k, split.k - 1 - depth_index, 16),
    };
    Share share{share_of(s_.batch, split.batch, thread / (split.k * split.n * split.m)),
                depth_index};
    if (part.m.size() > 0 && part.n.size() > 0 && part.k.size() > 0) {
      share.kernel = kPartKernels[static_cast<size_t>(plan_.path)](part);
    }
    return share;
  }

  const float* float_bias(const void* bias) const {
    if (swapped_) {
      std::fill_n(wide_bias_.data(), s_.n, static_cast<float>(load_element(dtype_, bias, 0)));
    } else if (dtype_ == DType::kFloat32) {
      return static_cast<const float*>(bias);
    } else {
      kernels_.of(dtype_).widen({bias, s_.n, 1, s_.n}, wide_bias_.data(), s_.n);
    }
    return wide_bias_.data();
  }

  void multiply(const Share& share, Operands whole) const {
    if (!share.kernel) return;
    if (plan_.split.k > 1) {
      whole.c =
          reinterpret_cast<std::byte*>(partials_.data() + share.depth_index * partial_stride_);
      whole.c_type = DType::kFloat32;
      if (share.depth_index > 0) whole.bias = nullptr;
    }
    for (int64_t item = share.items.begin; item < share.items.end; ++item) {
      share.kernel->multiply({whole.a + item * s_.m * s_.k * size_of(dtype_),
                              whole.b + item * s_.k * s_.n * size_of(dtype_), whole.bias,
                              whole.c + item * s_.m * s_.n * size_of(whole.c_type), whole.c_type});
    }
  }

  void add_partials(Range range, std::byte* c) const {
    float* total = partials_.data() + range.begin;
    for (int64_t part = 1; part < plan_.split.k; ++part) {
      const float* partial = total + part * partial_stride_;
      for (int64_t i = 0; i < range.size(); ++i) total[i] += partial[i];
    }
    kernels_.of(dtype_).narrow(total, c + range.begin * size_of(dtype_), range.size());
  }

  const KernelSet& kernels_;
  MatmulShape s_;
  bool swapped_;
  DType dtype_;
  MatmulPlan plan_;
  int64_t outputs_;
  int64_t partial_stride_;
  Scratch partials_;
  Scratch wide_bias_;
  std::vector<Share> shares_;
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_matmul(const KernelSet& kernels, const MatmulShape& shape, DType dtype,
                                    int threads, const Settings& parameters) {
  return std::make_unique<Matmul>(
      kernels, shape, dtype, plan_matmul(kernels, simplified(shape), dtype, threads, parameters));
}

}  // namespace opgauge::cpu
