#include "ops/operators.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ops/builtin.h"

namespace opgauge {
namespace {

template <typename Parser>
auto read_shape(const Operator& op, Parser parse, std::string_view shape, DType dtype) {
  if (std::ranges::count(op.dtypes, dtype) == 0) {
    throw InputError(fmt::format("{} does not take {}; its types are {}", op.name, info(dtype).name,
                                 join_with_and(op.dtype_names())));
  }
  try {
    return parse(lowercase(shape), dtype);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} shape '{}': {}\nA shape for {} is {}.", op.name, shape,
                                 error.what(), op.name, op.shape_syntax));
  }
}

}  // namespace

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

const std::vector<Operator>& all_operators() {
  static const std::vector<Operator> table = [] {
    std::vector<Operator> all = operators();
    std::ranges::move(training_operators(), std::back_inserter(all));
    return all;
  }();
  return table;
}

const Operator& find_operator(std::string_view name) {
  for (const Operator& op : all_operators()) {
    if (op.name == lowercase(name)) return op;
  }
  throw InputError(unknown_name("operator", name, names_of(all_operators())));
}

std::unique_ptr<Problem> make_problem(const Operator& op, std::string_view shape, DType dtype) {
  if (op.parse == nullptr)
    throw InputError(op.name + " is defined by torch, and has no kernel here");
  return read_shape(op, op.parse, shape, dtype);
}

Signature make_signature(const Operator& op, std::string_view shape, DType dtype) {
  return op.parse == nullptr ? read_shape(op, op.describe, shape, dtype)
                             : make_problem(op, shape, dtype)->signature();
}

}  // namespace opgauge
