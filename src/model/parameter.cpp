#include "model/parameter.h"

#include <fmt/core.h>

#include "base/text.h"

namespace opgauge {

std::optional<double> number_of(std::string_view value) {
  if (value == "true" || value == "false") return value == "true" ? 1 : 0;
  return parse_number(value);
}

std::string canonical_value(std::string_view value) {
  const std::string_view digits = value.substr(value.starts_with('+') ? 1 : 0);
  if (const auto whole = parse_integer(digits)) return std::to_string(*whole);
  if (const auto real = parse_number(digits)) {
    const std::string text = fmt::format("{}", *real);
    return parse_integer(text) ? text + ".0" : text;
  }
  const std::string lower = lowercase(value);
  return lower == "true" || lower == "false" ? lower : std::string(value);
}

Settings settings_of(const std::vector<Parameter>& parameters, const Configuration& configuration) {
  Settings settings;
  for (size_t i = 0; i < parameters.size(); ++i) {
    settings[parameters[i].name] = parameters[i].values[configuration[i]];
  }
  return settings;
}

std::string describe(const std::vector<Parameter>& parameters, const Configuration& configuration) {
  std::vector<std::string> pairs;
  pairs.reserve(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    pairs.push_back(parameters[i].name + "=" + parameters[i].values[configuration[i]]);
  }
  return join(pairs, ",");
}

}  // namespace opgauge
