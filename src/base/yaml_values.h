#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/yaml.h"

// Views of YAML values. Each throws InputError, which starts with the line.

namespace opgauge {

/// "line 3: ".
std::string place_of(const YamlNode& node);

[[noreturn]] void refuse_at(const YamlNode& node, std::string_view cause);

/// Also names its key.
[[noreturn]] void refuse_node(const YamlNode& node, std::string_view cause);

const std::string& text_of(const YamlNode& node);

/// Null counts as empty.
const std::vector<YamlNode>& items_of(const YamlNode& node);
const std::vector<YamlNode>& members_of(const YamlNode& node);

/// In any letter case. Null if the node is no map, lacks the key or gives it no value.
const YamlNode* find_member(const YamlNode& node, std::string_view key);
const YamlNode& member_of(const YamlNode& node, std::string_view key);

}  // namespace opgauge
