#include "kernels/cpu/conv/conv.h"

#include "kernels/cpu/conv/patches.h"
#include "kernels/cpu/conv/plan.h"
#include "kernels/cpu/matmul/matmul.h"
#include "kernels/cpu/matmul/tiles.h"
#include "kernels/cpu/thread_pool.h"
#include "kernels/cpu/window/windows.h"

namespace opgauge::cpu {
namespace {

class PointwisePart : public TilesPart, public PatchPart {
 public:
  using TilesPart::TilesPart;

  void multiply_at(int64_t first, const Operands& operands) override {
    Operands moved = operands;
    moved.b = advanced(operands.b, first, part_.dtype);
    multiply(moved);
  }
};

class Conv : public Kernel {
 public:
  Conv(const KernelRequest& request, const ConvShape& shape)
      : kernels_(request.kernels),
        s_(shape),
        dtype_(request.dtype),
        plan_(plan_conv(request, shape)),
        wide_bias_(s_.bias ? s_.k : 0),
        pool_(plan_.tiles.split.count()) {
    for (int thread = 0; thread < pool_.size(); ++thread) {
      const Share share = share_of_thread(kernels_, plan_.product, dtype_, plan_.tiles, thread);
      items_.push_back(share.is_empty() ? Range{} : share.items);
      parts_.push_back(share.is_empty() ? nullptr : make_part(share.part));
    }
  }

  void run(std::span<const void* const> inputs, std::span<void* const> outputs) override {
    if (s_.bias) kernels_.convert(dtype_, inputs[2], DType::kFloat32, wide_bias_.data(), s_.k);
    pool_.run(pool_.size(), [this, x = inputs[0], weights = inputs[1], y = outputs[0]](int thread) {
      for (int64_t item = items_[thread].begin; item < items_[thread].end; ++item) {
        multiply(*parts_[thread], item / s_.groups, item % s_.groups, x, weights, y);
      }
    });
  }

  Settings parameters() const override { return plan_.as_parameters(); }

 private:
  std::unique_ptr<PatchPart> make_part(const Part& part) const {
    if (plan_.path == ConvPlan::Path::kPointwise) return std::make_unique<PointwisePart>(part);
    return s_.channels_last ? make_row_patches(part, s_) : make_panel_patches(part, s_);
  }

  void multiply(PatchPart& part, int64_t image, int64_t group, const void* x, const void* weights,
                void* y) const {
    const int64_t first_filter = group * s_.k_per_group();
    Operands operands{
        .a = advanced(weights, first_filter * s_.depth(), dtype_),
        .b = x,
        .row_bias = s_.bias ? wide_bias_.at(first_filter) : nullptr,
        .c = advanced(y, s_.offset(image, first_filter, 0, s_.k, s_.out_plane()), dtype_),
        .ldc = s_.channels_last ? s_.k : s_.out_plane(),
        .c_type = dtype_};
    if (s_.channels_last) {
      std::swap(operands.a, operands.b);
      std::swap(operands.bias, operands.row_bias);
    }
    part.multiply_at(s_.offset(image, group * s_.c_per_group(), 0, s_.c, s_.plane()), operands);
  }

  const KernelSet& kernels_;
  ConvShape s_;
  DType dtype_;
  ConvPlan plan_;
  Scratch wide_bias_;
  std::vector<Range> items_;
  std::vector<std::unique_ptr<PatchPart>> parts_;
  ThreadPool pool_;
};

/// A 1 × 1 convolution over pixels whose channels lie together is a linear layer.
std::optional<MatmulShape> as_matmul(const ConvShape& s) {
  if (!is_pointwise(s) || s.groups > 1 || (!s.channels_last && s.plane() > 1)) return std::nullopt;
  return MatmulShape{.m = s.n * s.plane(), .n = s.k, .k = s.c, .transpose_b = true, .bias = s.bias};
}

/// With one channel, vectors across channels would be nearly empty.
bool slides(const ConvShape& s) { return s.is_depthwise() && s.c > 1; }

}  // namespace

std::unique_ptr<Kernel> make_conv(const KernelRequest& request, const ConvShape& shape) {
  if (slides(shape)) return make_windows(request, WindowJob::of(shape, request.dtype));
  if (const auto product = as_matmul(shape)) return make_matmul(request, *product);
  return std::make_unique<Conv>(request, shape);
}

Family conv_family(const KernelRequest& request, const ConvShape& shape) {
  if (slides(shape)) return window_family(request, WindowJob::of(shape, request.dtype));
  if (const auto product = as_matmul(shape)) return matmul_family(request, *product);
  const ConvPlan plan = plan_conv(request, shape);
  return {conv_instances(request, shape), plan.as_parameters(), extents_of(plan.product)};
}

}  // namespace opgauge::cpu
