#include "cli/values.h"

#include <fmt/core.h>

#include <charconv>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace opgauge::cli {

int64_t read_integer(const std::string& text, int64_t least, int64_t most) {
  const auto value = parse_integer(text);
  if (value && *value >= least && *value <= most) return *value;
  throw InputError(
      fmt::format("expected a whole number from {} to {}, not '{}'", least, most, text));
}

Seconds read_seconds(const std::string& text) {
  constexpr double kMost = 1e6;
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error == std::errc() && end == text.data() + text.size() && value > 0 && value <= kMost) {
    return Seconds(value);
  }
  throw InputError(
      fmt::format("expected seconds, above 0 and up to {:.0f}, not '{}'", kMost, text));
}

std::vector<std::string> read_words(const std::string& text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (const char c : text) {
    if (c == quote) {
      quote = 0;
    } else if (quote == 0 && (c == '"' || c == '\'')) {
      quote = c;
    } else if (quote == 0 && (c == ' ' || c == '\t' || c == '\n')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw InputError(fmt::format("a quote is not closed in: {}", text));
  std::erase(words, "");
  return words;
}

ImplementationRequest read_implementation(const std::string& text) {
  // Labels and paths may both hold "=": the longest ending that is a file wins, else the last part.
  std::error_code error;
  if (text.find('=') == std::string::npos || std::filesystem::is_regular_file(text, error)) {
    return {text, text};
  }
  size_t equals = text.find('=');
  while (equals != text.rfind('=') &&
         !std::filesystem::is_regular_file(text.substr(equals + 1), error)) {
    equals = text.find('=', equals + 1);
  }
  if (equals == 0 || equals + 1 == text.size()) {
    throw InputError(fmt::format("expected WHAT or LABEL=WHAT, not '{}'", text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

void read_parameters(const std::string& text, std::vector<ImplementationRequest>& implementations) {
  if (implementations.empty()) throw InputError("name the implementations with --impl first");
  std::vector<std::string> labels;
  ImplementationRequest* owner = nullptr;
  for (ImplementationRequest& one : implementations) {
    labels.push_back(one.label);
    const bool longer = owner == nullptr || one.label.size() > owner->label.size();
    if (text.starts_with(one.label + ":") && longer) owner = &one;
  }
  if (owner != nullptr) {
    parse_settings(text.substr(owner->label.size() + 1), owner->parameters);
    return;
  }
  const size_t colon = text.find(':');
  if (colon == std::string::npos) {
    throw InputError(fmt::format("expected LABEL:NAME=VALUE, not '{}'", text));
  }
  throw InputError(unknown_name("label", text.substr(0, colon), labels));
}

}  // namespace opgauge::cli
