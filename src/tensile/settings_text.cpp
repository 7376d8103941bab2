#include "tensile/settings_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "tensile/nodes.h"

namespace opgauge::tensile {
namespace {

/// The plain key that the line has at this column; empty if it has none.
std::string_view key_at(std::string_view line, size_t column) {
  if (line.find_first_not_of(' ') != column || line.find_first_not_of(" \t") != column) return {};
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return {};
  const std::string_view key = trim(line.substr(0, colon));
  const auto is_plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return std::ranges::all_of(key, is_plain) ? key : std::string_view();
}

size_t top_column(const std::vector<std::string>& lines) {
  for (const std::string& line : lines) {
    const size_t column = line.find_first_not_of(' ');
    if (!key_at(line, column).empty()) return column;
  }
  return 0;
}

/// A type's name at the top level was cut loose from the key above it.
void refuse_lost_indentation(const std::vector<std::string>& lines) {
  const size_t column = top_column(lines);
  std::string parent;
  for (size_t i = 0; i < lines.size(); ++i) {
    const std::string_view key = key_at(lines[i], column);
    if (key.empty()) continue;
    if (find_type(key) && !parent.empty()) {
      throw InputError(fmt::format(
          "line {}: the file has lost its indentation, as a paste from a web page does: '{}:' "
          "belongs under '{}:'. Save the raw file instead, or indent those lines again and remove "
          "any text of the page",
          i + 1, key, parent));
    }
    parent = key;
  }
}

bool have_one_value(const YamlNode& first, const YamlNode& second) {
  std::vector pending{std::pair(&first, &second)};
  while (!pending.empty()) {
    const auto [a, b] = pending.back();
    pending.pop_back();
    const bool is_one_number =
        parse_number(a->text) && parse_number(a->text) == parse_number(b->text);
    if (a->kind != b->kind || (a->text != b->text && !is_one_number)) return false;
    if (a->children.size() != b->children.size()) return false;
    for (size_t i = 0; i < a->children.size(); ++i) {
      if (a->children[i].key != b->children[i].key) return false;
      pending.emplace_back(&a->children[i], &b->children[i]);
    }
  }
  return true;
}

}  // namespace

std::vector<YamlNode> settings_members(const std::string& text) {
  refuse_lost_indentation(lines_of(text));
  YamlNode root = parse_yaml(text, RepeatedKeys::kKeptAtTopLevel);
  members_of(root);
  std::vector<YamlNode> members;
  std::map<std::string, size_t> places;
  for (YamlNode& member : root.children) {
    const auto [place, is_new] = places.emplace(lowercase(member.key), members.size());
    if (is_new) {
      members.push_back(std::move(member));
    } else if (const YamlNode& first = members[place->second]; !have_one_value(first, member)) {
      refuse_node(member,
                  fmt::format("it is repeated, and has another value at line {}", first.line));
    }
  }
  return members;
}

}  // namespace opgauge::tensile
