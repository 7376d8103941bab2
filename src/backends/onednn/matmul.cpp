#include "backends/common/gemm_loop.h"
#include "backends/onednn/primitive.h"

namespace opgauge::backend::onednn {
namespace {

std::unique_ptr<Runner> matmul_primitive(const opgauge_call& call) {
  const int rank = call.outputs[0].ndim;
  const bool has_bias = call.input_count == 3;
  const auto descriptor = describe_primitive<dnnl::matmul>(
      layout_of(call.inputs[0], rank), layout_of(call.inputs[1], rank),
      has_bias ? layout_of(call.inputs[2], rank) : dnnl::memory::desc(),
      layout_of(call.outputs[0], rank));
  // Its reference code is a thousand times slower than sgemm: even trying it would take too long.
  if (std::string_view(descriptor.impl_info_str()).starts_with("ref")) {
    throw Unsupported("oneDNN has only reference code for this problem on this CPU");
  }
  std::vector<PrimitiveRunner::Binding> bindings{
      {DNNL_ARG_SRC, 0}, {DNNL_ARG_WEIGHTS, 1}, {DNNL_ARG_DST, PrimitiveRunner::kOutput}};
  if (has_bias) bindings.push_back({DNNL_ARG_BIAS, 2});
  return std::make_unique<PrimitiveRunner>(descriptor, bindings);
}

std::unique_ptr<Runner> sgemm(const opgauge_call& call) {
  return make_gemm_loop(
      call, [](const MatmulShape& s, const float* a, const float* b, float beta, float* c) {
        dnnl::error::wrap_c_api(dnnl_sgemm(s.transpose_a ? 'T' : 'N', s.transpose_b ? 'T' : 'N',
                                           s.m, s.n, s.k, 1, a, s.lda(), b, s.ldb(), beta, c, s.n),
                                "dnnl_sgemm failed");
      });
}

}  // namespace

std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call) {
  return best_of({{"matmul", matmul_primitive}, {"sgemm", sgemm}}, call);
}

}  // namespace opgauge::backend::onednn
