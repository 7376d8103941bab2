#include "backends/common/gemm_loop.h"
#include "backends/onednn/primitive.h"

namespace opgauge::backend::onednn {
namespace {

/// Without VNNI, oneDNN adds pairs of int8 products in 16 bits, which saturate.
bool multiplies_int8_exactly() {
#if defined(__x86_64__)
  const auto has = [](unsigned isa) { return (dnnl_get_effective_cpu_isa() & isa) == isa; };
  return has(dnnl_cpu_isa_avx512_core_vnni) || has(dnnl_cpu_isa_avx2_vnni);
#else
  return true;
#endif
}

std::unique_ptr<Runner> matmul_primitive(const opgauge_call& call) {
  if (dtype_of(call.inputs[0]) == DType::kInt8 && !multiplies_int8_exactly()) {
    throw Unsupported("oneDNN's int8 products saturate on a CPU without VNNI");
  }
  const int rank = call.outputs[0].ndim;
  const bool has_bias = call.input_count == 3;
  const auto descriptor = describe_primitive<dnnl::matmul>(
      {}, layout_of(call.inputs[0], rank), layout_of(call.inputs[1], rank),
      has_bias ? layout_of(call.inputs[2], rank) : dnnl::memory::desc(),
      layout_of(call.outputs[0], rank));
  refuse_reference_code(descriptor);
  std::vector<PrimitiveRunner::Binding> bindings{
      {DNNL_ARG_SRC, 0}, {DNNL_ARG_WEIGHTS, 1}, {DNNL_ARG_DST, PrimitiveRunner::kOutput}};
  if (has_bias) bindings.push_back({DNNL_ARG_BIAS, 2});
  return std::make_unique<PrimitiveRunner>(descriptor, bindings);
}

std::unique_ptr<Runner> sgemm(const opgauge_call& call) {
  return make_gemm_loop<float>(
      call, [](const MatmulShape& s, const float* a, const float* b, float beta, float* c) {
        dnnl::error::wrap_c_api(dnnl_sgemm(s.transpose_a ? 'T' : 'N', s.transpose_b ? 'T' : 'N',
                                           s.m, s.n, s.k, 1, a, s.lda(), b, s.ldb(), beta, c, s.n),
                                "dnnl_sgemm failed");
      });
}

}  // namespace

std::unique_ptr<Runner> prepare_matmul(const opgauge_call& call) {
  return best_of({{"sgemm", sgemm}, {"matmul", matmul_primitive}}, call);
}

}  // namespace opgauge::backend::onednn
