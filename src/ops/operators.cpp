#include "ops/operators.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ops/builtin.h"

namespace opgauge {

std::vector<std::string> Operator::dtype_names() const {
  std::vector<std::string> names;
  names.reserve(dtypes.size());
  for (const DType dtype : dtypes) names.emplace_back(info(dtype).name);
  return names;
}

const std::vector<Operator>& operators() {
  static const std::vector<Operator> table{
      add_operator(), matmul_operator(), conv2d_operator(), pool_operator(2), pool_operator(3),
  };
  return table;
}

const Operator& find_operator(std::string_view name) {
  for (const Operator& op : operators()) {
    if (op.name == lowercase(name)) return op;
  }
  throw InputError(unknown_name("operator", name, names_of(operators())));
}

std::unique_ptr<Problem> make_problem(const Operator& op, std::string_view shape, DType dtype) {
  if (std::ranges::count(op.dtypes, dtype) == 0) {
    throw InputError(fmt::format("{} does not take {}; its types are {}", op.name, info(dtype).name,
                                 join_with_and(op.dtype_names())));
  }
  try {
    return op.parse(lowercase(shape), dtype);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} shape '{}': {}\nA shape for {} is {}.", op.name, shape,
                                 error.what(), op.name, op.shape_syntax));
  }
}

}  // namespace opgauge
