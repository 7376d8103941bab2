#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ops/operators.h"
#include "tensor/random_fill.h"

namespace opgauge {

/// One --input: a file, or random values of a shape.
struct Input {
  std::string file;
  std::string key;  ///< Which tensor of the file; empty for all.
  Shape shape;
  std::optional<DType> dtype;
  std::optional<ValueRange> values;

  bool is_file() const { return !file.empty(); }
};

/// Reads "SHAPE[:TYPE][:LOW..HIGH]" or "FILE[:NAME]". A size may be a name that `shape` gives a
/// value, or a product such as 3*H. Leaves in `shape` what no input names. Throws InputError.
std::vector<Input> parse_inputs(const std::vector<std::string>& texts, std::string& shape);

/// The shape of the built-in operator that has those inputs. `shape` adds what they cannot show,
/// such as a stride. Throws InputError.
std::string shape_for_inputs(const Operator& op, const std::string& shape,
                             const std::vector<TensorSpec>& inputs);

}  // namespace opgauge
