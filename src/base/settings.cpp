#include "base/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {

Settings settings_from(std::string_view text) {
  Settings settings;
  parse_settings(text, settings);
  return settings;
}

std::string format_settings(const Settings& settings) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : settings) pairs.push_back(fmt::format("{}={}", name, value));
  return join(pairs, ",");
}

void parse_settings(std::string_view text, Settings& settings) {
  for (const std::string& item : split_outside_brackets(text, ',')) {
    const size_t equals = item.find('=');
    if (equals == std::string::npos || equals == 0) {
      throw InputError(fmt::format("expected NAME=VALUE, found '{}'", item));
    }
    const std::string name(trim(item.substr(0, equals)));
    if (!settings.emplace(name, trim(item.substr(equals + 1))).second) {
      throw InputError(fmt::format("'{}' is given twice", name));
    }
  }
}

std::optional<std::string> SettingsReader::text(const std::string& name) {
  if (std::ranges::find(known_, name) == known_.end()) known_.push_back(name);
  const auto found = settings_.find(name);
  if (found == settings_.end()) return std::nullopt;
  return found->second;
}

std::optional<int64_t> SettingsReader::integer(const std::string& name, int64_t least,
                                               int64_t most) {
  const auto given = text(name);
  if (!given) return std::nullopt;
  const auto value = parse_integer(*given);
  if (!value || *value < least || *value > most) {
    throw InputError(fmt::format("{} must be a whole number from {} to {}, not '{}'", name, least,
                                 most, *given));
  }
  return value;
}

int64_t SettingsReader::required_integer(const std::string& name, int64_t least, int64_t most) {
  const auto value = integer(name, least, most);
  if (!value) note_missing(name);
  return value.value_or(least);
}

std::optional<bool> SettingsReader::flag(const std::string& name) {
  const auto position = choice(name, {"0", "1", "false", "true", "no", "yes", "off", "on"});
  if (!position) return std::nullopt;
  return *position % 2 == 1;
}

std::optional<size_t> SettingsReader::choice(const std::string& name,
                                             const std::vector<std::string>& choices) {
  const auto given = text(name);
  if (!given) return std::nullopt;
  for (size_t i = 0; i < choices.size(); ++i) {
    if (lowercase(choices[i]) == lowercase(*given)) return i;
  }
  throw InputError(unknown_name(name + " value", *given, choices));
}

void SettingsReader::reject_unknown(std::string_view kind) const {
  for (const auto& [name, value] : settings_) {
    if (std::ranges::find(known_, name) == known_.end()) {
      throw InputError(unknown_name(kind, name, known_));
    }
  }
  if (missing_.empty()) return;
  throw InputError(
      fmt::format("{} {} missing", join_with_and(missing_), missing_.size() == 1 ? "is" : "are"));
}

}  // namespace opgauge
