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
  std::unique_ptr<Problem> (*parse)(std::string_view shape, DType dtype) = nullptr;

  /// In place of `parse`, for an operator whose right answer only torch defines.
  Signature (*describe)(std::string_view shape, DType dtype) = nullptr;

  /// The operations of its backward pass, for each of the forward one's. 0 if unknown.
  double backward_work = 0;

  bool starts_with_sizes = false;  ///< Its shape is that of its first input, and then keys.

  std::vector<std::string> dtype_names() const;
};

/// Those with a `Problem`.
const std::vector<Operator>& operators();

/// And after them those that torch defines.
const std::vector<Operator>& all_operators();

/// Throws InputError, suggesting the nearest name.
const Operator& find_operator(std::string_view name);

/// Throws InputError, naming the operator, the shape or type, and what it takes.
std::unique_ptr<Problem> make_problem(const Operator& op, std::string_view shape, DType dtype);
Signature make_signature(const Operator& op, std::string_view shape, DType dtype);

}  // namespace opgauge
