#include "ops/conv_shape.h"

#include <fmt/core.h>

#include "base/error.h"

namespace opgauge {

ConvShape ConvShape::parse(std::string_view text) {
  SettingsReader reader(settings_from(text));
  ConvShape s{Windows::read(reader, 2, false), reader.required_integer("k", 1, kMostElements),
              reader.integer("groups", 1, kMostElements).value_or(1),
              reader.flag("bias").value_or(false)};
  reader.reject_unknown("key");
  if (s.c % s.groups != 0 || s.k % s.groups != 0) {
    throw InputError(fmt::format("groups={} must divide both c={} and k={}", s.groups, s.c, s.k));
  }
  s.fit(false);
  return s;
}

std::string ConvShape::text() const {
  return fmt::format("{},k={}{}{}{}{}", sizes_text(), k, window_text(),
                     groups > 1 ? fmt::format(",groups={}", groups) : "", bias ? ",bias=1" : "",
                     layout_text());
}

}  // namespace opgauge
