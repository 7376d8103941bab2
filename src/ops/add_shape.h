#pragma once

#include <string>
#include <string_view>

#include "tensor/shape.h"

namespace opgauge {

struct AddShape {
  Shape a;
  Shape b;

  /// Reads "8x32" or "8x32+32". Throws InputError.
  static AddShape parse(std::string_view text);
  std::string text() const;
};

}  // namespace opgauge
