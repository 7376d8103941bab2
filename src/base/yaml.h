#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace opgauge {

/// A YAML or JSON value, with aliases and merge keys resolved.
struct YamlNode {
  enum class Kind : uint8_t { kNull, kText, kList, kMap };

  Kind kind = Kind::kNull;
  int64_t line = 0;
  std::string key;  ///< If it is a member of a map.
  std::string text;
  std::vector<YamlNode> children;
  bool quoted = false;
};

enum class RepeatedKeys : uint8_t { kRefused, kKeptAtTopLevel };

/// Throws InputError, which starts with the line: also for a repeated key, a second document,
/// nesting deeper than 32, or more than a million values.
YamlNode parse_yaml(const std::string& text, RepeatedKeys repeated = RepeatedKeys::kRefused);

}  // namespace opgauge
