#include "backends/common/call.h"
#include "backends/onednn/primitive.h"
#include "base/text.h"
#include "device/isa.h"
#include "ops/pool_shape.h"

namespace opgauge::backend::onednn {
namespace {

using Tag = dnnl::memory::format_tag;

#if DNNL_VERSION_MAJOR >= 3
using Pooling = dnnl::pooling_forward;
#else
using Pooling = dnnl::pooling_v2_forward;
#endif

dnnl::algorithm algorithm_for(const PoolShape& s) {
  if (s.reduce == Reduce::kMin) throw Unsupported("oneDNN has no min pooling");
  if (s.reduce == Reduce::kMax) return dnnl::algorithm::pooling_max;
  const std::array axes{s.d, s.h, s.w};
  const bool padded = std::ranges::any_of(axes, [](const WindowAxis& axis) {
    return axis.pad_left > 0 || std::min(axis.pad_right, axis.overhang()) > 0;
  });
  if (s.reduce == Reduce::kAvg && (!s.count_include_pad || !padded)) {
    return dnnl::algorithm::pooling_avg_exclude_padding;
  }
  if (s.reduce == Reduce::kAvg && std::ranges::any_of(axes, [](const WindowAxis& axis) {
        return axis.overhang() > axis.pad_right;
      })) {
    throw Unsupported("oneDNN cannot count the padding and leave out what ceil_mode adds to it");
  }
  return dnnl::algorithm::pooling_avg_include_padding;
}

/// A sum is the average of the whole window, scaled back.
dnnl::primitive_attr attributes_for(const PoolShape& s) {
  dnnl::primitive_attr attributes;
  if (s.reduce != Reduce::kSum) return attributes;
  dnnl::post_ops scaling;
#if DNNL_VERSION_MAJOR >= 3
  scaling.append_eltwise(dnnl::algorithm::eltwise_linear, static_cast<float>(s.taps()), 0);
#else
  scaling.append_eltwise(1, dnnl::algorithm::eltwise_linear, static_cast<float>(s.taps()), 0);
#endif
  attributes.set_post_ops(scaling);
  return attributes;
}

Tag blocked_layout(int rank) {
  if (cpu_supports(Isa::kAvx512)) return rank == 2 ? Tag::nChw16c : Tag::nCdhw16c;
  return rank == 2 ? Tag::nChw8c : Tag::nCdhw8c;
}

std::unique_ptr<Runner> pooling(const PoolShape& s, bool blocked, const opgauge_call& call) {
  const DLTensor& x = call.inputs[0];
  const DLTensor& y = call.outputs[0];
  const auto used = [&](const DLTensor& tensor) {
    return blocked ? layout_of(shape_of(tensor), dtype_of(tensor), blocked_layout(s.rank))
                   : layout_of(tensor, tensor.ndim);
  };
  const WindowArguments window(s);
  const auto descriptor = describe_primitive<Pooling>(
      attributes_for(s),
      s.has_index() ? dnnl::prop_kind::forward_training : dnnl::prop_kind::forward_inference,
      algorithm_for(s), used(x), used(y), window.strides, s.each(&WindowAxis::window),
      window.dilations, window.left, window.right);
  if (blocked) refuse_reference_code(descriptor);
  std::vector<PrimitiveRunner::Binding> bindings{
      {DNNL_ARG_SRC, 0, layout_of(x, x.ndim)},
      {DNNL_ARG_DST, PrimitiveRunner::kOutput, layout_of(y, y.ndim)}};
  if (s.has_index()) bindings.push_back({DNNL_ARG_WORKSPACE, PrimitiveRunner::kOwnMemory});
  return std::make_unique<PrimitiveRunner>(descriptor, bindings);
}

}  // namespace

std::unique_ptr<Runner> prepare_pool(const opgauge_call& call) {
  const PoolShape s =
      PoolShape::parse(shape_text_of(call), call.inputs[0].ndim - 2, dtype_of(call.inputs[0]));
  if (s.compute_type == DType::kFloat64) throw Unsupported("oneDNN has no float64 on a CPU");
  opgauge_call values_only = call;
  values_only.output_count = 1;
  std::unique_ptr<Runner> runner = best_of({{"blocked", std::bind_front(pooling, s, true)},
                                            {"plain", std::bind_front(pooling, s, false)}},
                                           values_only);
  std::vector<std::string> notes{runner->note};
  if (s.has_index()) notes.emplace_back("keeps an opaque index of its own, which is not checked");
  if (s.selects() && s.propagates_nan) notes.emplace_back("does not pass NaN on, as with nan=0");
  std::erase(notes, "");
  runner->note = join(notes, "; ");
  return runner;
}

}  // namespace opgauge::backend::onednn
