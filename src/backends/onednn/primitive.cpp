#include "backends/onednn/primitive.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "backends/common/call.h"

namespace opgauge::backend::onednn {
namespace {

dnnl::memory::data_type type_of(DType dtype) {
  using Type = dnnl::memory::data_type;
  if (dtype == DType::kFloat32) return Type::f32;
  if (dtype == DType::kFloat16) return Type::f16;
  if (dtype == DType::kBFloat16) return Type::bf16;
  if (dtype == DType::kInt8) return Type::s8;
  if (dtype == DType::kInt32) return Type::s32;
#if DNNL_VERSION_MAJOR * 100 + DNNL_VERSION_MINOR >= 305
  if (dtype == DType::kFloat8E4M3) return Type::f8_e4m3;
  if (dtype == DType::kFloat8E5M2) return Type::f8_e5m2;
#endif
  throw Unsupported(fmt::format("oneDNN has no {} on a CPU", info(dtype).name));
}

void openmp_loop(int64_t count, const std::function<void(int64_t, int64_t)>& work) {
  constexpr int64_t kPiece = 4096;
#pragma omp parallel for schedule(static)
  for (int64_t begin = 0; begin < count; begin += kPiece)
    work(begin, std::min(count, begin + kPiece));
}

}  // namespace

const dnnl::engine& engine() {
  static const dnnl::engine cpu(dnnl::engine::kind::cpu, 0);
  return cpu;
}

dnnl::memory::desc layout_of(const DLTensor& tensor, int rank) {
  if (rank > DNNL_MAX_NDIMS) throw Unsupported("oneDNN takes at most 12 axes");
  Shape shape = shape_of(tensor);
  Shape strides = strides_of(tensor);
  strides.insert(strides.begin(), rank - tensor.ndim, element_count(shape));
  shape.insert(shape.begin(), rank - tensor.ndim, 1);
  return {shape, type_of(dtype_of(tensor)), strides};
}

dnnl::memory::desc layout_of(const Shape& shape, DType dtype, dnnl::memory::format_tag tag) {
  return {shape, type_of(dtype), tag};
}

WindowArguments::WindowArguments(const Windows& s)
    : strides(s.each(&WindowAxis::stride)), left(s.each(&WindowAxis::pad_left)) {
  const std::array axes{s.d, s.h, s.w};
  for (const WindowAxis& axis : std::span(axes).last(s.rank)) {
    dilations.push_back(axis.dilation - 1);
    right.push_back(std::max<int64_t>(0, axis.overhang()));
  }
}

void refuse_reference_code(const dnnl::primitive_desc_base& descriptor) {
  if (std::string_view(descriptor.impl_info_str()).starts_with("ref")) {
    throw Unsupported("oneDNN has only reference code for this problem on this CPU");
  }
}

PrimitiveRunner::PrimitiveRunner(const dnnl::primitive_desc_base& descriptor,
                                 const std::vector<Binding>& bindings)
    : stream_(engine()) {
  const auto reorder = [](const dnnl::memory& from, const dnnl::memory& to) {
    return Step{dnnl::reorder(from, to), {{DNNL_ARG_FROM, from.get()}, {DNNL_ARG_TO, to.get()}}};
  };
  Step main{dnnl::primitive(descriptor.get())};
  std::vector<Step> afterwards;
  for (const Binding& binding : bindings) {
    const dnnl::memory::desc wanted =
        descriptor.query_md(dnnl::query::exec_arg_md, binding.argument);
    dnnl::memory used;
    if (binding.tensor != kOwnMemory) {
      used = dnnl::memory(binding.layout.value_or(wanted), engine(), nullptr);
      memories_.emplace_back(binding.tensor, used);
    }
    if (binding.tensor == kOwnMemory || used.get_desc() != wanted) {
      const dnnl::memory own(wanted, engine());
      memories_.emplace_back(kOwnMemory, own);
      if (binding.tensor >= 0) steps_.push_back(reorder(used, own));
      if (binding.tensor == kOutput) afterwards.push_back(reorder(own, used));
      used = own;
    }
    main.arguments.push_back({binding.argument, used.get()});
  }
  steps_.push_back(main);
  steps_.insert(steps_.end(), afterwards.begin(), afterwards.end());
}

void PrimitiveRunner::run(const opgauge_call& call) {
  for (const auto& [tensor, memory] : memories_) {
    if (tensor == kOwnMemory) continue;
    memory.set_data_handle(tensor == kOutput ? call.outputs[0].data : call.inputs[tensor].data);
  }
  for (const Step& step : steps_) {
    // The C call: the C++ one copies the arguments into a new vector each time.
    dnnl::error::wrap_c_api(
        dnnl_primitive_execute(step.primitive.get(), stream_.get(),
                               static_cast<int>(step.arguments.size()), step.arguments.data()),
        "oneDNN could not run the primitive");
  }
  stream_.wait();
}

std::unique_ptr<Runner> best_of(std::vector<Route> routes, const opgauge_call& call) {
  return fastest_route(with_float32_detours(std::move(routes), call, openmp_loop), call);
}

}  // namespace opgauge::backend::onednn
