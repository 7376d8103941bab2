#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/profile.h"

namespace opgauge {

/// An input or an output of an operator, as far as the profile recorded it.
struct Operand {
  std::vector<double> sizes;  ///< None for a scalar, an absent input or one of unknown shape.
  std::string type;           ///< "bfloat16" whatever the vendor calls it; empty if unknown.
  std::string format;
  double element_bytes = 0;
  std::vector<double> strides;  ///< None unless there is one for each size.
  std::string spelling;         ///< The type as recorded: "c10::Half", "Scalar", "TensorList".
  std::vector<std::vector<double>> members;  ///< The sizes of each tensor of a list.

  double elements() const;
  double bytes() const { return elements() * element_bytes; }

  /// Counted from the last: 1 is the innermost.
  double size_from_end(size_t place) const { return sizes[sizes.size() - place]; }

  /// The rows and columns of a matrix. FRACTAL_NZ stores it in tiles, the columns outermost.
  std::pair<double, double> sides() const;
};

struct Operands {
  Operands(const Profile& profile, const CallSignature& signature);

  std::vector<Operand> inputs;
  std::vector<Operand> outputs;
  std::vector<std::string> arguments;

  /// One that is not there has no sizes, or no text.
  const Operand& input(size_t index) const;
  std::string_view argument(size_t index) const;

  /// An argument such as "[2, 2]" or "2". Empty unless all are numbers.
  std::vector<double> numbers(size_t index) const;
};

/// "4096x1024".
std::string sizes_text(const std::vector<double>& sizes);

/// "4096x1024, 1024": the tensors that have a shape.
std::string describe_shapes(const std::vector<Operand>& operands);

/// "bfloat16, float32": each once.
std::string describe_types(const std::vector<Operand>& operands);

}  // namespace opgauge
