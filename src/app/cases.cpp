#include "app/cases.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "measure/race.h"
#include "ops/operators.h"

namespace opgauge {
namespace {

void check_fits(const Signature& signature, double available) {
  const double needed = race_memory(signature);
  if (needed <= available) return;
  throw InputError(fmt::format(
      "{} {} {} needs {} of memory for its tensors and their reference, and {} is available",
      signature.op, signature.shape, info(signature.dtype).name, format_bytes(needed),
      format_bytes(available)));
}

}  // namespace

std::vector<std::unique_ptr<Problem>> plan_cases(const CompareRequest& request,
                                                 const Device& device) {
  if (request.operators.empty()) {
    throw InputError("name an operator to compare: " + join(names_of(operators()), ", "));
  }
  std::vector<DType> dtypes;
  dtypes.reserve(request.dtypes.size());
  for (const std::string& name : request.dtypes) dtypes.push_back(parse_dtype(name));
  if (dtypes.empty()) dtypes.push_back(DType::kFloat32);

  const auto available = static_cast<double>(device.available_memory());
  std::vector<std::unique_ptr<Problem>> problems;
  for (const std::string& name : request.operators) {
    const Operator& op = find_operator(name);
    for (const std::string& shape : request.shapes.empty() ? op.default_shapes : request.shapes) {
      for (const DType dtype : dtypes) {
        check_fits(problems.emplace_back(make_problem(op, shape, dtype))->signature(), available);
      }
    }
  }
  return problems;
}

}  // namespace opgauge
