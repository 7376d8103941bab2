#include "cli/values.h"

#include <fmt/core.h>

#include <cmath>
#include <filesystem>

#include "app/implementations.h"
#include "base/error.h"
#include "base/text.h"
#include "base/values.h"

namespace opgauge::cli {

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

Top read_top(const std::string& text) {
  if (lowercase(text) == "all") return {.share = 1};
  if (const auto count = parse_integer(text); count && *count > 0) return {.count = count};
  const double share = text.ends_with('%') ? read_percentage(text) : 0;
  if (share > 0 && share <= 1) return {.share = share};
  throw InputError(
      fmt::format("expected a count (10), a share of the time (90%) or all, not '{}'", text));
}

Shard read_shard(const std::string& text) {
  const std::vector<std::string> parts = split(text, '/');
  const int64_t number = parse_integer(parts.front()).value_or(0);
  const int64_t count = parse_integer(parts.back()).value_or(0);
  if (parts.size() == 2 && number >= 1 && number <= count && count <= kMostShards)
    return {number - 1, count};
  throw InputError(
      fmt::format("expected I/N, with I from 1 to N and N up to {}, not '{}'", kMostShards, text));
}

int64_t read_size(const std::string& text) {
  constexpr std::string_view kPrefixes = "kmgt";
  const std::string lower = lowercase(text);
  const size_t unit = std::min(lower.size(), lower.find_first_of(kPrefixes));
  const std::string rest = lower.substr(std::min(lower.size(), unit + 1));
  const double count = parse_number(trim(lower.substr(0, unit))).value_or(0);
  if (unit == lower.size() || count <= 0 || count > 1e6 ||
      (!rest.empty() && rest != "b" && rest != "ib"))
    throw InputError(fmt::format("expected a size, as in 512M or 2G, not '{}'", text));
  return static_cast<int64_t>(
      std::ldexp(count, 10 * static_cast<int>(kPrefixes.find(lower[unit]) + 1)));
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

void read_parameters(const std::string& text, CompareRequest& request) {
  std::vector<ImplementationRequest>& implementations = request.implementations;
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
  const std::string name = text.substr(0, colon);
  if (!implementations.empty()) throw InputError(unknown_name("label", name, labels));
  // With no --impl, the labels are the back ends' names.
  labels = names_of(request.discovery.directories);
  labels.insert(labels.begin(), builtin_backends().begin(), builtin_backends().end());
  Settings& parameters = request.default_parameters[labels[position_of("back end", name, labels)]];
  for (const auto& [key, value] : settings_from(text.substr(colon + 1))) parameters[key] = value;
}

}  // namespace opgauge::cli
