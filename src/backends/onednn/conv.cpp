#include "backends/common/call.h"
#include "backends/onednn/primitive.h"
#include "ops/conv_shape.h"

namespace opgauge::backend::onednn {
namespace {

using Tag = dnnl::memory::format_tag;

/// oneDNN wants the groups as an axis of their own.
dnnl::memory::desc weights_as_given(const DLTensor& weights, const ConvShape& s, Shape& shape) {
  shape = shape_of(weights);
  Shape strides = strides_of(weights);
  if (s.groups > 1) {
    shape[0] = s.k_per_group();
    shape.insert(shape.begin(), s.groups);
    strides.insert(strides.begin(), s.k_per_group() * s.depth());
  }
  DLTensor grouped = weights;
  grouped.ndim = static_cast<int>(shape.size());
  grouped.shape = shape.data();
  grouped.strides = strides.data();
  return layout_of(grouped, grouped.ndim);
}

/// Which tensors stay as the caller has them. The others take the primitive's own layout.
struct Layouts {
  const char* name;
  bool keeps_images;
  bool keeps_weights;
  Tag others = Tag::any;
};

std::unique_ptr<Runner> convolution(const Layouts& layouts, const opgauge_call& call) {
  const ConvShape s = ConvShape::parse(shape_text_of(call));
  if (layouts.others == Tag::nhwc && s.channels_last) throw Unsupported("needs layout=nchw");
  const DType dtype = dtype_of(call.inputs[0]);
  Shape weights_shape;
  const dnnl::memory::desc x = layout_of(call.inputs[0], 4);
  const dnnl::memory::desc weights = weights_as_given(call.inputs[1], s, weights_shape);
  const dnnl::memory::desc y = layout_of(call.outputs[0], 4);
  const WindowArguments window(s);
  const auto descriptor = describe_primitive<dnnl::convolution_forward>(
      {}, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct,
      layouts.keeps_images ? x : layout_of(shape_of(call.inputs[0]), dtype, layouts.others),
      layouts.keeps_weights ? weights : layout_of(weights_shape, dtype, Tag::any),
      s.bias ? layout_of(call.inputs[2], 1) : dnnl::memory::desc(),
      layouts.keeps_images ? y : layout_of(shape_of(call.outputs[0]), dtype, layouts.others),
      window.strides, window.dilations, window.left, window.right);
  refuse_reference_code(descriptor);
  std::vector<PrimitiveRunner::Binding> bindings{{DNNL_ARG_SRC, 0, x},
                                                 {DNNL_ARG_WEIGHTS, 1, weights},
                                                 {DNNL_ARG_DST, PrimitiveRunner::kOutput, y}};
  if (s.bias) bindings.push_back({DNNL_ARG_BIAS, 2});
  return std::make_unique<PrimitiveRunner>(descriptor, bindings);
}

}  // namespace

std::unique_ptr<Runner> prepare_conv(const opgauge_call& call) {
  static constexpr std::array<Layouts, 4> kLayouts{{{"channels-last", false, false, Tag::nhwc},
                                                    {"plain", true, true},
                                                    {"packed-weights", true, false},
                                                    {"blocked", false, false}}};
  std::vector<Route> routes;
  routes.reserve(kLayouts.size());
  for (const Layouts& layouts : kLayouts) {
    routes.push_back({layouts.name, std::bind_front(convolution, layouts)});
  }
  return best_of(routes, call);
}

}  // namespace opgauge::backend::onednn
