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
  Matmul(const KernelRequest& request, const MatmulShape& shape)
      : kernels_(request.kernels),
        s_(simplified(shape)),
        swapped_(swaps_operands(shape)),
        dtype_(request.dtype),
        c_type_(product_type_of(dtype_)),
        sums_(sum_type_of(dtype_)),
        plan_(plan_matmul(request, s_)),
        outputs_(s_.batch * s_.m * s_.n),
        partial_stride_(round_up(outputs_, 32)),
        partials_(plan_.split.k > 1 ? plan_.split.k * partial_stride_ : 0, sums_),
        wide_bias_(s_.bias ? s_.n : 0, sums_),
        pool_(plan_.split.count()) {
    for (int thread = 0; thread < pool_.size(); ++thread) {
      const Share& share =
          shares_.emplace_back(share_of_thread(kernels_, s_, dtype_, plan_, thread));
      parts_.push_back(
          share.is_empty() ? nullptr : kPartKernels[static_cast<size_t>(plan_.path)](share.part));
    }
  }

  void run(std::span<const void* const> inputs, std::span<void* const> outputs) override {
    const Operands whole{.a = inputs[swapped_ ? 1 : 0],
                         .b = inputs[swapped_ ? 0 : 1],
                         .bias = s_.bias ? widened_bias(inputs[2]) : nullptr,
                         .c = outputs[0],
                         .ldc = s_.n,
                         .c_type = c_type_};
    pool_.run(pool_.size(), [this, whole](int thread) { multiply(thread, whole); });
    if (plan_.split.k == 1) return;
    constexpr int64_t kSumsWorthAThread = 8192;
    const auto threads = static_cast<int>(
        std::clamp<int64_t>(outputs_ * plan_.split.k / kSumsWorthAThread, 1, pool_.size()));
    pool_.run(threads,
              [&](int thread) { add_partials(share_of(outputs_, threads, thread, 32), whole.c); });
  }

  Settings parameters() const override { return plan_.as_parameters(); }

 private:
  const void* widened_bias(const void* bias) const {
    if (swapped_) {
      const double value = load_element(c_type_, bias, 0);
      for (int64_t i = 0; i < s_.n; ++i) store_element(sums_, wide_bias_.data(), i, value);
    } else if (c_type_ == sums_) {
      return bias;
    } else {
      kernels_.convert(c_type_, bias, sums_, wide_bias_.data(), s_.n);
    }
    return wide_bias_.data();
  }

  void multiply(int thread, Operands whole) const {
    if (!parts_[thread]) return;
    const Share& share = shares_[thread];
    if (plan_.split.k > 1) {
      whole.c = partials_.at(share.depth_index * partial_stride_);
      whole.c_type = sums_;
      if (share.depth_index > 0) whole.bias = nullptr;
    }
    for (int64_t item = share.items.begin; item < share.items.end; ++item) {
      Operands one = whole;
      one.a = advanced(whole.a, item * s_.m * s_.k, dtype_);
      one.b = advanced(whole.b, item * s_.k * s_.n, dtype_);
      one.c = advanced(whole.c, item * s_.m * s_.n, whole.c_type);
      parts_[thread]->multiply(one);
    }
  }

  void add_partials(Range range, void* c) const {
    visit(sums_, [&]<typename T>(T) {
      auto* total = partials_.data<SumOf<T>>() + range.begin;
      for (int64_t part = 1; part < plan_.split.k; ++part) {
        const auto* partial = total + part * partial_stride_;
        for (int64_t i = 0; i < range.size(); ++i) total[i] += partial[i];
      }
    });
    kernels_.convert(sums_, partials_.at(range.begin), c_type_, advanced(c, range.begin, c_type_),
                     range.size());
  }

  const KernelSet& kernels_;
  MatmulShape s_;
  bool swapped_;
  DType dtype_;
  DType c_type_;
  DType sums_;
  MatmulPlan plan_;
  int64_t outputs_;
  int64_t partial_stride_;
  Scratch partials_;
  Scratch wide_bias_;
  std::vector<Share> shares_;
  std::vector<std::unique_ptr<PartKernel>> parts_;  ///< Null where there is nothing to do.
  ThreadPool pool_;
};

}  // namespace

std::unique_ptr<Kernel> make_matmul(const KernelRequest& request, const MatmulShape& shape) {
  return std::make_unique<Matmul>(request, shape);
}

Family matmul_family(const KernelRequest& request, const MatmulShape& shape) {
  const MatmulShape simple = simplified(shape);
  return {matmul_instances(request, simple), plan_matmul(request, simple).as_parameters(),
          extents_of(simple)};
}

}  // namespace opgauge::cpu
