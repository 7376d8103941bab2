#include "model/resolved.h"

#include "model/json_parts.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

Json tensors_json(const std::vector<ResolvedCall::Tensor>& tensors) {
  Json list = Json::array();
  for (const ResolvedCall::Tensor& one : tensors) {
    list.push_back(
        {{"name", one.name}, {"dtype", one.dtype}, {"shape", one.shape}, {"strides", one.strides}});
  }
  return list;
}

}  // namespace

std::string to_json(const ResolvedCall& call) {
  return as_document({{"schema", "opgauge.resolve/1"},
                      {"op", call.op},
                      {"shape", call.shape},
                      {"dtype", call.dtype},
                      {"impl", call.impl},
                      {"library", call.library.empty() ? Json() : Json(call.library)},
                      {"device", call.device},
                      {"threads", call.threads},
                      {"inputs", tensors_json(call.inputs)},
                      {"outputs", tensors_json(call.outputs)},
                      {"attributes", call.attributes},
                      {"parameters", call.parameters}});
}

}  // namespace opgauge
