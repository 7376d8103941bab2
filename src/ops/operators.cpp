#include "ops/operators.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"
#include "ops/builtin.h"

namespace opgauge {

const std::vector<Operator>& operators() {
  static const std::vector<Operator> table{
      add_operator(),
      matmul_operator(),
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
  try {
    return op.parse(lowercase(shape), dtype);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{} shape '{}': {}\nA shape for {} is {}.", op.name, shape,
                                 error.what(), op.name, op.shape_syntax));
  }
}

}  // namespace opgauge
