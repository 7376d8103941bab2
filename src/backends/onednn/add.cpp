#include "backends/common/call.h"
#include "backends/onednn/primitive.h"

namespace opgauge::backend::onednn {
namespace {

std::unique_ptr<Runner> binary_primitive(const opgauge_call& call) {
  const DLTensor& c = call.outputs[0];
  // Its fast code broadcasts only the second operand.
  const int first =
      opgauge_element_count(&call.inputs[0]) >= opgauge_element_count(&call.inputs[1]) ? 0 : 1;
  const auto descriptor = describe_primitive<dnnl::binary>(
      {}, dnnl::algorithm::binary_add, layout_of(call.inputs[first], c.ndim),
      layout_of(call.inputs[1 - first], c.ndim), layout_of(c, c.ndim));
  return std::make_unique<PrimitiveRunner>(
      descriptor, std::vector<PrimitiveRunner::Binding>{{DNNL_ARG_SRC_0, first},
                                                        {DNNL_ARG_SRC_1, 1 - first},
                                                        {DNNL_ARG_DST, PrimitiveRunner::kOutput}});
}

}  // namespace

std::unique_ptr<Runner> prepare_add(const opgauge_call& call) {
  return best_of({{"binary", binary_primitive}}, call);
}

}  // namespace opgauge::backend::onednn
