#include "config/config.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "base/yaml_values.h"
#include "config/keys.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kMostBytes = 1 << 20;

/// The names that may follow a section's path, which is empty or ends in a dot.
std::vector<std::string> names_under(const std::string& section) {
  std::vector<std::string> names;
  for (const ConfigKey& key : config_keys()) {
    if (!key.path.starts_with(section)) continue;
    const std::string name = split(key.path.substr(section.size()), '.').front();
    if (names.empty() || names.back() != name) names.push_back(name);
  }
  return names;
}

/// A key in the wrong section has most likely lost its indentation.
std::string unknown_key(const std::string& section, const std::string& name) {
  for (const ConfigKey& key : config_keys()) {
    if (!key.path.ends_with("." + lowercase(name))) continue;
    return fmt::format("unknown key '{}{}'; did you mean '{}'? Check its indentation", section,
                       name, key.path);
  }
  return (section.empty() ? "" : section.substr(0, section.size() - 1) + ": ") +
         unknown_name("key", name, names_under(section));
}

// NOLINTNEXTLINE(misc-no-recursion): as deep as the keys' paths.
void read_section(const YamlNode& node, const std::string& section, Config& config) {
  const std::vector<std::string> names = names_under(section);
  if (node.kind != YamlNode::Kind::kMap && node.kind != YamlNode::Kind::kNull) {
    refuse_at(node, fmt::format("expected keys such as '{}{}'", section, names.front()));
  }
  std::set<std::string> seen;
  for (const YamlNode& member : node.children) {
    const std::string name = lowercase(member.key);
    if (std::ranges::count(names, name) == 0) refuse_at(member, unknown_key(section, member.key));
    if (!seen.insert(name).second) refuse_at(member, fmt::format("'{}' is given twice", name));
    const auto key = std::ranges::find(config_keys(), section + name, &ConfigKey::path);
    if (key == config_keys().end()) {
      read_section(member, section + name + ".", config);
      continue;
    }
    try {
      key->read(member, config);
    } catch (const InputError& error) {
      refuse_at(member, fmt::format("{}: {}", key->path, error.what()));
    }
  }
}

/// A tree that comes with its own configuration is found from anywhere.
void look_beside(const fs::path& file, DiscoveryOptions& discovery) {
  for (DiscoveryOptions::Directory& directory : discovery.directories) {
    std::error_code error;
    const fs::path beside = file.parent_path() / directory.path;
    if (!fs::is_directory(directory.path, error) && fs::is_directory(beside, error)) {
      directory.path = beside;
    }
  }
}

std::string commented_key(const ConfigKey& key, const std::string& name,
                          const std::string& indent) {
  std::string text;
  for (const std::string& line : lines_of(key.help)) text += fmt::format("{}# {}\n", indent, line);
  if (key.value.starts_with('#')) {
    return text + fmt::format("{}# {}: {}\n", indent, name, key.value.substr(1));
  }
  const std::string value = join(lines_of(key.value), "\n  " + indent);
  return text + fmt::format("{}{}:{}{}\n", indent, name, value.starts_with('\n') ? "" : " ", value);
}

}  // namespace

bool Config::Report::offers(std::string_view format) const {
  return formats.empty() || std::ranges::count(formats, format) > 0;
}

void Config::fall_back_on_testing() {
  if (request.names_a_problem()) return;
  request.operators = testing.operators;
  if (!request.definition.inputs.empty()) return;  // They bring their shapes and types.
  if (request.shapes.empty()) request.shapes = testing.shapes;
  if (!testing.dtypes.empty()) request.default_dtypes = testing.dtypes;
}

Config load_config(const fs::path& file) {
  const std::string text = read_document(file, kMostBytes);
  Config config;
  config.file = file;
  config.request.short_shapes = true;
  try {
    read_section(parse_yaml(text), "", config);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, {}", file.string(), error.what()));
  }
  config.request.cache.enabled = config.cache_enabled.value_or(config.request.cache.enabled);
  look_beside(file, config.request.discovery);
  return config;
}

std::string commented_config() {
  std::string text =
      "# Settings for opgauge. Every key may be left out, and options override them.\n";
  std::vector<std::string> open;
  for (const ConfigKey& key : config_keys()) {
    const std::vector<std::string> names = split(key.path, '.');
    auto depth = static_cast<size_t>(std::ranges::mismatch(names, open).in1 - names.begin());
    if (depth == 0) text += "\n";
    for (; depth + 1 < names.size(); ++depth) {
      text += fmt::format("{:{}}{}:\n", "", 2 * depth, names[depth]);
    }
    text += commented_key(key, names.back(), std::string(2 * depth, ' '));
    open = names;
  }
  return text;
}

}  // namespace opgauge
