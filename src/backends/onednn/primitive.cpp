#include "backends/onednn/primitive.h"

#include <algorithm>

#include "backends/common/call.h"

namespace opgauge::backend::onednn {
namespace {

dnnl::memory::data_type type_of(DType dtype) {
  using Type = dnnl::memory::data_type;
  if (dtype == DType::kFloat16) return Type::f16;
  return dtype == DType::kBFloat16 ? Type::bf16 : Type::f32;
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

PrimitiveRunner::PrimitiveRunner(const dnnl::primitive_desc_base& descriptor,
                                 std::vector<Binding> bindings)
    : primitive_(descriptor.get()), stream_(engine()), bindings_(std::move(bindings)) {
  for (const Binding& binding : bindings_) {
    memories_.emplace_back(descriptor.query_md(dnnl::query::exec_arg_md, binding.argument),
                           engine(), nullptr);
    arguments_.push_back({binding.argument, memories_.back().get()});
  }
}

void PrimitiveRunner::run(const opgauge_call& call) {
  for (size_t i = 0; i < bindings_.size(); ++i) {
    const int tensor = bindings_[i].tensor;
    memories_[i].set_data_handle(tensor == kOutput ? call.outputs[0].data
                                                   : call.inputs[tensor].data);
  }
  // The C call: the C++ one copies the arguments into a new vector each time.
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive_.get(), stream_.get(), static_cast<int>(arguments_.size()),
                             arguments_.data()),
      "oneDNN could not run the primitive");
  stream_.wait();
}

std::unique_ptr<Runner> best_of(std::vector<Route> routes, const opgauge_call& call) {
  return fastest_route(with_float32_detours(std::move(routes), call, openmp_loop), call);
}

}  // namespace opgauge::backend::onednn
