#include "app/resolve.h"

#include <fmt/core.h>

#include "app/workbench.h"
#include "base/error.h"
#include "ops/operators.h"

namespace opgauge {
namespace {

std::vector<ResolvedCall::Tensor> tensors_of(const std::vector<TensorSpec>& specs) {
  std::vector<ResolvedCall::Tensor> tensors;
  tensors.reserve(specs.size());
  for (const TensorSpec& one : specs)
    tensors.push_back({one.name, std::string(info(one.dtype).name), one.shape, one.strides});
  return tensors;
}

}  // namespace

ResolvedCall resolve(const CompareRequest& request, const Log& log) {
  if (request.operators.size() != 1 || request.implementations.size() != 1)
    throw InputError("name one operator and one --impl");
  const Operator& op = find_operator(request.operators[0]);
  const CompareObserver observer{.log = log};
  Workbench bench(request, observer, ignore_files);
  if (bench.cases().size() != 1) throw InputError("give one --shape and one --dtype");
  const Case& one = bench.cases()[0];
  const Signature signature = make_signature(op, one.shape, one.dtype.value_or(DType::kFloat32));
  const ImplementationRequest& wanted = request.implementations[0];
  bench.open();
  const std::vector<Contender> contenders = bench.contenders_for(one, {.signature = signature});
  const Contender& own = contenders.back();
  if (own.fault) throw InputError(fmt::format("{}: {}", wanted.label, own.fault->what()));
  return {signature.op,
          signature.shape,
          std::string(info(signature.dtype).name),
          own.what,
          own.library,
          request.device.name,
          bench.result().environment.threads,
          tensors_of(signature.inputs),
          tensors_of(signature.outputs),
          signature.attributes_with_shape(),
          own.parameters};
}

}  // namespace opgauge
