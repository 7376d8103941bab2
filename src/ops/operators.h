#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ops/problem.h"

namespace opgauge {

struct Operator {
  std::string name;
  std::string summary;
  std::string shape_syntax;
  std::vector<std::string> keys;  ///< That a shape may have.
  std::vector<std::string> default_shapes;
  std::vector<DType> dtypes;  ///< Of its inputs.

  /// Throws InputError for a shape that it cannot read.
  std::unique_ptr<Problem> (*parse)(std::string_view shape, DType dtype);

  std::vector<std::string> dtype_names() const;
};

const std::vector<Operator>& operators();

/// Throws InputError, suggesting the nearest name.
const Operator& find_operator(std::string_view name);

/// Throws InputError, naming the operator, the shape or type, and what it takes.
std::unique_ptr<Problem> make_problem(const Operator& op, std::string_view shape, DType dtype);

}  // namespace opgauge
