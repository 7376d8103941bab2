#include "ops/add_shape.h"

#include "base/error.h"
#include "base/text.h"

namespace opgauge {

AddShape AddShape::parse(std::string_view text) {
  const std::vector<std::string> operands = split(text, '+');
  if (operands.size() > 2) throw InputError("add has two operands");
  return {parse_shape(operands.front()), parse_shape(operands.back())};
}

std::string AddShape::text() const {
  return a == b ? format_shape(a) : format_shape(a) + "+" + format_shape(b);
}

}  // namespace opgauge
