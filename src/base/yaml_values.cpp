#include "base/yaml_values.h"

#include <fmt/core.h>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {

std::string place_of(const YamlNode& node) { return fmt::format("line {}: ", node.line); }

void refuse_at(const YamlNode& node, std::string_view cause) {
  throw InputError(place_of(node).append(cause));
}

void refuse_node(const YamlNode& node, std::string_view cause) {
  refuse_at(node, fmt::format("{}{}{}", node.key, node.key.empty() ? "" : ": ", cause));
}

const std::string& text_of(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::kText) refuse_node(node, "expected a single value");
  return node.text;
}

const std::vector<YamlNode>& items_of(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::kList && node.kind != YamlNode::Kind::kNull)
    refuse_node(node, "expected a list");
  return node.children;
}

const std::vector<YamlNode>& members_of(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::kMap && node.kind != YamlNode::Kind::kNull) {
    refuse_node(node, "expected lines of 'name: value'");
  }
  return node.children;
}

const YamlNode* find_member(const YamlNode& node, std::string_view key) {
  if (node.kind != YamlNode::Kind::kMap) return nullptr;
  for (const YamlNode& member : node.children) {
    if (member.kind != YamlNode::Kind::kNull && member.key.size() == key.size() &&
        lowercase(member.key) == lowercase(key)) {
      return &member;
    }
  }
  return nullptr;
}

const YamlNode& member_of(const YamlNode& node, std::string_view key) {
  const YamlNode* member = find_member(node, key);
  if (member == nullptr) refuse_node(node, fmt::format("{} is missing", key));
  return *member;
}

}  // namespace opgauge
