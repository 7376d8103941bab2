#include "base/values.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {

int64_t read_integer(const std::string& text, int64_t least, int64_t most) {
  const auto value = parse_integer(text);
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(
      fmt::format("expected a whole number from {} to {}, not '{}'", least, most, text));
}

double read_number(const std::string& text, double least, double most) {
  const auto value = parse_number(text);
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(fmt::format("expected a number from {:g} to {:g}, not '{}'", least, most, text));
}

Seconds read_seconds(const std::string& text) {
  constexpr double kMost = 1e6;
  const auto value = parse_number(text);
  if (value && *value > 0 && *value <= kMost) return Seconds(*value);
  throw InputError(
      fmt::format("expected seconds, above 0 and up to {:.0f}, not '{}'", kMost, text));
}

double read_percentage(const std::string& text) {
  const auto percent =
      text.ends_with('%') ? parse_number(trim(text.substr(0, text.size() - 1))) : std::nullopt;
  if (!percent || *percent < 0)
    throw InputError(fmt::format("expected a percentage, as in 2%, not '{}'", text));
  return *percent / 100;
}

bool read_flag(const std::string& text) {
  const std::string word = lowercase(text);
  if (word == "true" || word == "yes" || word == "on" || word == "1") return true;
  if (word == "false" || word == "no" || word == "off" || word == "0") return false;
  throw InputError(fmt::format("expected true or false, not '{}'", text));
}

}  // namespace opgauge
