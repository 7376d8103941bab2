#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

using Settings = std::map<std::string, std::string>;

/// Adds the pairs of "a=1,b=2". A name that is already there is an InputError.
void parse_settings(std::string_view text, Settings& settings);
Settings settings_from(std::string_view text);
std::string format_settings(const Settings& settings);

/// Typed access to settings. Every method throws InputError for a value that it cannot accept.
class SettingsReader {
 public:
  explicit SettingsReader(Settings settings) : settings_(std::move(settings)) {}

  std::optional<std::string> text(const std::string& name);
  std::optional<int64_t> integer(const std::string& name, int64_t least, int64_t most);

  /// Gives `least` for a missing one, which `reject_unknown` then reports.
  int64_t required_integer(const std::string& name, int64_t least, int64_t most);
  void note_missing(const std::string& name) { missing_.push_back(name); }

  std::optional<bool> flag(const std::string& name);

  /// The value's position in `choices`, in any letter case.
  std::optional<size_t> choice(const std::string& name, const std::vector<std::string>& choices);

  /// Refuses any setting that was never asked for, and then any that is missing: a misspelt name
  /// is the better news. `kind` is what the message calls one.
  void reject_unknown(std::string_view kind) const;

 private:
  Settings settings_;
  std::vector<std::string> known_;
  std::vector<std::string> missing_;
};

}  // namespace opgauge
