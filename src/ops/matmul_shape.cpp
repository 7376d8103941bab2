#include "ops/matmul_shape.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/settings.h"
#include "tensor/shape.h"

namespace opgauge {
namespace {

/// Turns a leading "MxNxK" into the settings m, n and k.
Settings settings_of(std::string_view text) {
  Settings settings;
  const size_t comma = text.find(',');
  if (const std::string_view first = text.substr(0, comma); first.find('=') == std::string::npos) {
    Shape sizes = parse_shape(first);
    if (sizes.size() == 1) sizes.assign(3, sizes[0]);
    if (sizes.size() != 3) {
      throw InputError(fmt::format("expected 3 sizes, found {}", sizes.size()));
    }
    parse_settings(fmt::format("m={},n={},k={}", sizes[0], sizes[1], sizes[2]), settings);
    if (comma == std::string_view::npos) return settings;
    text.remove_prefix(comma + 1);
  }
  parse_settings(text, settings);
  return settings;
}

}  // namespace

MatmulShape MatmulShape::parse(std::string_view text) {
  SettingsReader reader(settings_of(text));
  const auto m = reader.integer("m", 1, kMostElements);
  const auto n = reader.integer("n", 1, kMostElements);
  const auto k = reader.integer("k", 1, kMostElements);
  const int64_t batch = reader.integer("batch", 1, kMostElements).value_or(1);
  const size_t trans = reader.choice("trans", {"NN", "NT", "TN", "TT"}).value_or(0);
  const bool bias = reader.flag("bias").value_or(false);
  reader.reject_unknown("key");
  if (!m || !n || !k) throw InputError("m, n and k are all needed");
  return {*m, *n, *k, batch, trans / 2 == 1, trans % 2 == 1, bias};
}

std::string MatmulShape::text() const {
  std::string options;
  if (batch > 1) options += fmt::format(",batch={}", batch);
  if (transpose_a || transpose_b) options += ",trans=" + trans();
  if (bias) options += ",bias=1";
  if (options.empty()) return format_shape({m, n, k});
  return fmt::format("m={},n={},k={}{}", m, n, k, options);
}

}  // namespace opgauge
