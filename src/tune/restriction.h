#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/expression.h"
#include "tune/axes.h"

namespace opgauge::tune {

/// Many points at once: for each axis, the choice of each. An axis that is not needed may be empty.
using Choices = std::vector<std::vector<uint32_t>>;

/// A condition that every configuration of a space must meet.
class Restriction {
 public:
  struct Source {
    std::string text;
    std::string place;  ///< What a message starts with, such as "line 3: ".
  };

  /// Throws InputError.
  Restriction(const Source& source, const Axes& axes);

  /// Those that it reads.
  const std::vector<size_t>& axes() const { return axes_; }

  /// For each row 1, 0, or Column::kCannotTell where Python would raise an error.
  std::vector<int8_t> test(const Choices& choices, size_t rows) const;

  /// "line 3: the restriction 'a > 1'".
  std::string title() const;

  /// The values that it reads of one row: "a=1, b=0".
  std::string values_at(const Choices& choices, size_t row, const Axes& axes) const;

 private:
  struct Operand {
    std::string name;
    size_t parameter;
    size_t axis;
    std::vector<double> numbers;  ///< By choice.
    std::shared_ptr<Texts> texts;
  };

  static Operand operand_for(const std::string& name, const Axes& axes);

  std::string place_;
  Expression expression_;
  std::vector<Operand> operands_;
  std::vector<size_t> axes_;
};

}  // namespace opgauge::tune
