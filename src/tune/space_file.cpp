#include "tune/space_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "base/yaml_values.h"
#include "tune/strategy.h"
#include "tune/value_list.h"

namespace opgauge::tune {
namespace {

using Kind = YamlNode::Kind;

constexpr int64_t kMostBytes = 4 << 20;

/// What a file says, before any of it is checked against the rest.
struct Statement {
  std::vector<Group> groups;
  std::vector<Restriction::Source> restrictions;
  Settings defaults;
  bool defaults_must_hold = true;
  Budget budget;
  std::string strategy;
  std::vector<std::string> warnings;
};

template <typename Read>
auto at_line(const YamlNode& node, const std::string& subject, const Read& read) {
  try {
    return read();
  } catch (const InputError& error) {
    refuse_at(node, subject + ": " + error.what());
  }
}

/// One thing stands for a list of one.
std::span<const YamlNode> one_or_many(const YamlNode* node) {
  if (node == nullptr || node->kind == Kind::kNull) return {};
  return node->kind == Kind::kList ? std::span(node->children) : std::span(node, 1);
}

std::string value_of(const YamlNode& node) {
  if (node.kind == Kind::kNull) refuse_at(node, "a value is missing; put None or null in quotes");
  return canonical_value(text_of(node));
}

std::string name_from(const YamlNode& node, std::string name) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0 ||
      !std::ranges::all_of(name, is_allowed)) {
    refuse_at(node,
              fmt::format("'{}' is no name for a parameter: use letters, digits and _", name));
  }
  return name;
}

std::vector<std::string> values_from(const YamlNode& node, const std::string& name) {
  std::vector<std::string> values;
  if (node.kind == Kind::kText && is_value_list(node.text)) {
    values = at_line(node, name, [&] { return read_value_list(node.text); });
  } else if (node.kind == Kind::kText && node.text.find_first_of(",;") != std::string::npos) {
    refuse_at(node, fmt::format("{}: put the values in brackets, as in [1, 2]", name));
  } else {
    for (const YamlNode& item : one_or_many(&node)) {
      if (!item.quoted && item.text.find("range(") != std::string::npos) {
        refuse_at(item,
                  name + ": write range(…) without brackets, or put the whole list in quotes");
      }
      values.push_back(value_of(item));
    }
  }
  if (values.empty()) refuse_at(node, name + " has no values");
  return values;
}

/// "tile: [{mr: 4, nr: 8}, …]".
Group group_of_maps(const YamlNode& node) {
  Group group;
  for (const YamlNode& first : node.children.front().children) {
    group.names.push_back(name_from(first, first.key));
  }
  for (const YamlNode& row : node.children) {
    if (group.names.empty() || row.children.size() != group.names.size()) {
      refuse_at(row, fmt::format("each row of {} must set the same parameters", node.key));
    }
    std::vector<std::string>& values = group.rows.emplace_back();
    for (const std::string& name : group.names) {
      const auto value = std::ranges::find(row.children, name, &YamlNode::key);
      if (value == row.children.end()) refuse_at(row, fmt::format("'{}' is missing", name));
      values.push_back(value_of(*value));
    }
  }
  return group;
}

Group group_from(const YamlNode& node) {
  if (node.kind == Kind::kList && !node.children.empty() && node.children[0].kind == Kind::kMap) {
    return group_of_maps(node);
  }
  Group group;
  for (const std::string& name : split(node.key, ',')) group.names.push_back(name_from(node, name));
  if (group.names.size() == 1) return Group::of(group.names[0], values_from(node, node.key));
  for (const YamlNode& row : one_or_many(&node)) {
    if (row.kind != Kind::kList || row.children.size() != group.names.size()) {
      refuse_at(row, fmt::format("each row of '{}' needs {} values", node.key, group.names.size()));
    }
    group.rows.push_back(values_from(row, node.key));
  }
  return group;
}

Statement read_own(const YamlNode& root) {
  const std::vector<std::string> keys{"parameters",  "restrictions", "default", "tune_params",
                                      "constraints", "defaults",     "params",  "conditions"};
  const bool is_bare = find_member(root, "parameters") == nullptr &&
                       find_member(root, "tune_params") == nullptr &&
                       find_member(root, "params") == nullptr;
  Statement said;
  for (const YamlNode& node : root.children) {
    const std::string key = lowercase(node.key);
    const bool is_known = std::ranges::count(keys, key) > 0;
    if (key == "restrictions" || key == "constraints" || key == "conditions") {
      for (const YamlNode& item : one_or_many(&node)) {
        said.restrictions.push_back({text_of(item), place_of(item)});
      }
    } else if (is_known && node.kind != Kind::kMap) {
      refuse_at(node, fmt::format("'{}' must hold lines of NAME: VALUE", node.key));
    } else if (key == "default" || key == "defaults") {
      for (const YamlNode& one : node.children) said.defaults[one.key] = value_of(one);
    } else if (is_known) {
      for (const YamlNode& one : node.children) said.groups.push_back(group_from(one));
    } else if (is_bare && node.kind != Kind::kMap && !key.starts_with("restr")) {
      said.groups.push_back(group_from(node));
    } else if (node.kind == Kind::kText && !nearest_name(key, keys)) {
      said.warnings.push_back(fmt::format("{}'{}' is ignored", place_of(node), node.key));
    } else {
      refuse_at(node, unknown_name("key", node.key, {keys.begin(), keys.begin() + 3}));
    }
  }
  return said;
}

void read_t1_budget(const YamlNode& node, Budget& budget) {
  const std::string& value = text_of(member_of(node, "BudgetValue"));
  const std::string& type = text_of(member_of(node, "Type"));
  at_line(node, "Budget", [&] {
    const size_t kind = position_of(
        "type", type, {"TuningDuration", "ConfigurationCount", "ConfigurationFraction"});
    if (kind == 0) budget.time = read_seconds(value);
    if (kind == 1) budget.trials = static_cast<int64_t>(read_number(value, 1, 1e15));
    if (kind == 2) budget.share = read_number(value, 0, 1);
  });
}

Statement read_t1(const YamlNode& root, const YamlNode& space) {
  // Published files have defaults that break their own conditions.
  Statement said{.defaults_must_hold = false};
  for (const YamlNode& one : one_or_many(&member_of(space, "TuningParameters"))) {
    const std::string name = name_from(one, text_of(member_of(one, "Name")));
    const std::vector<std::string> values = values_from(member_of(one, "Values"), name);
    said.groups.push_back(Group::of(name, values));
    const std::span<const YamlNode> given = one_or_many(find_member(one, "Default"));
    if (!given.empty() && values.size() > 1) said.defaults[name] = canonical_value(given[0].text);
  }
  for (const YamlNode& one : one_or_many(find_member(space, "Conditions"))) {
    const YamlNode& expression = member_of(one, "Expression");
    said.restrictions.push_back({text_of(expression), place_of(expression)});
  }
  for (const YamlNode& one : one_or_many(find_member(root, "Budget")))
    read_t1_budget(one, said.budget);
  if (const YamlNode* search = find_member(root, "Search")) {
    const std::string& name = text_of(member_of(*search, "Name"));
    try {
      said.strategy = strategy_named(name).name;
    } catch (const InputError&) {
      said.warnings.push_back(
          fmt::format("{}there is no search '{}' here", place_of(*search), name));
    }
  }
  return said;
}

/// A parameter without a default has its first value.
std::optional<Point> default_of(const Space& space, Statement& said) {
  if (said.defaults.empty()) return std::nullopt;
  const std::vector<std::string> names = names_of(space.axes().parameters());
  for (const auto& [name, value] : said.defaults) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError("default: " + unknown_name("parameter", name, names));
    }
  }
  Settings whole = said.defaults;
  whole.merge(space.axes().settings_of(space.axes().nearest(whole, Point(space.axes().size(), 0))));
  std::optional<Point> point = space.find(whole);
  if (point) return point;
  if (said.defaults_must_hold) {
    throw InputError(fmt::format("the default {} is not in the space", format_settings(whole)));
  }
  said.warnings.emplace_back("its defaults are no valid configuration, and are ignored");
  return std::nullopt;
}

}  // namespace

SpaceFile read_space_file(const std::filesystem::path& path) {
  const std::string text = read_document(path, kMostBytes);
  try {
    const YamlNode root = parse_yaml(text);
    if (root.kind != Kind::kMap)
      throw InputError("line 1: expected 'parameters:' and their values");
    if (find_member(root, "tune_params_keys") != nullptr ||
        find_member(root, "results") != nullptr) {
      throw InputError("it holds results, which go with --replay or --warm-start");
    }
    const YamlNode* t1 = find_member(root, "ConfigurationSpace");
    Statement said = t1 != nullptr ? read_t1(root, *t1) : read_own(root);
    Space space(Axes(said.groups), said.restrictions);
    std::optional<Point> default_point = default_of(space, said);
    for (std::string& warning : said.warnings) warning.insert(0, path.string() + ": ");
    return {std::move(space), std::move(default_point), said.budget, said.strategy, said.warnings};
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}, {}", path.string(), error.what()));
  }
}

}  // namespace opgauge::tune
