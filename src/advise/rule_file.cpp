#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "advise/rulebook.h"
#include "base/document.h"
#include "base/error.h"
#include "base/text.h"
#include "base/values.h"
#include "base/yaml_values.h"

namespace opgauge {
namespace {

constexpr int64_t kLargestFile = 1 << 20;
constexpr size_t kMostDefinitions = 2000;

/// One item of a rule file, whose errors start with the line of the key at fault.
class Entry {
 public:
  explicit Entry(const YamlNode& node) : node_(node) {
    if (node.kind != YamlNode::Kind::kMap) refuse_at(node, "expected keys and values, with an id");
  }

  const YamlNode* find(std::string_view key) const {
    const auto found = std::ranges::find_if(
        node_.children, [&](const YamlNode& child) { return lowercase(child.key) == key; });
    return found != node_.children.end() ? &*found : nullptr;
  }

  void allow_only(std::string_view keys) const {
    const std::vector<std::string> known = split(keys, ' ');
    for (const YamlNode& child : node_.children) {
      if (std::ranges::count(known, lowercase(child.key)) == 0)
        refuse_at(child, unknown_name("key", child.key, known));
    }
  }

  /// One text, or a list of them.
  std::vector<std::string> texts(std::string_view key) const {
    const YamlNode* value = find(key);
    if (value == nullptr) refuse_at(node_, fmt::format("'{}' is missing", key));
    if (value->kind == YamlNode::Kind::kText) return {value->text};
    if (value->children.empty() || value->kind == YamlNode::Kind::kMap) {
      refuse_at(
          *value,
          fmt::format("'{}' needs a value; put one that starts with ! & or {{ in quotes", key));
    }
    std::vector<std::string> items;
    for (const YamlNode& item : value->children) {
      if (item.kind != YamlNode::Kind::kText)
        refuse_at(item, fmt::format("'{}' lists only names", key));
      items.push_back(item.text);
    }
    return items;
  }

  /// What `read` makes of a key's text.
  template <typename Read>
  auto value(std::string_view key, const Read& read) const {
    const std::vector<std::string> all = texts(key);
    try {
      if (all.size() > 1) throw InputError("expected one value");
      return read(std::string(trim(all[0])));
    } catch (const InputError& error) {
      refuse_at(*find(key), fmt::format("{}: {}", key, error.what()));
    }
  }

  std::string text(std::string_view key) const {
    return value(key, [](const std::string& text) { return text; });
  }

  Expression expression(std::string_view key) const {
    return value(key, [](const std::string& text) { return Expression(text); });
  }

  void update(std::string_view key, std::string& member) const {
    if (find(key) != nullptr) member = text(key);
  }

  const YamlNode& node() const { return node_; }

 private:
  const YamlNode& node_;
};

/// msprof's conditions name fields by their column's title too.
std::string field_of(const std::string& title) {
  const std::string name = field_name(title);
  if (title.starts_with('$')) return "$" + name;
  const bool is_id =
      title.find_first_of(" (") == std::string::npos && title.starts_with("condition");
  return is_id ? title : name == "block_num" ? "block_dim" : name;
}

std::string with_fields(const std::string& formula, const std::vector<std::string>& fields) {
  std::string text;
  const Sentence pieces(formula);
  for (const Sentence::Part& part : pieces.parts) {
    text += part.text;
    if (part.field.empty()) continue;
    const auto index = parse_integer(part.field);
    if (!index || *index < 0 || *index >= std::ssize(fields)) {
      throw InputError(
          fmt::format("{{{}}} is none of the {} fields of 'left'", part.field, fields.size()));
    }
    text += field_of(fields[*index]);
  }
  return Expression(text).source();
}

/// msprof takes numbers that agree to two decimals as equal.
std::string compared(const Entry& entry, const std::string& left, std::string_view right_key) {
  const std::string how = entry.value("cmp", [](const std::string& text) {
    const std::vector<std::string> known{"==", "!=", "<", ">", "<=", ">=", "contain"};
    return known[position_of("comparison", text, known)];
  });
  const std::string right = entry.text(right_key);
  const BuiltinField* field = Rulebook::find_builtin(left);
  const auto number = parse_number(right);
  if (!number || (field != nullptr && field->is_text)) {
    return fmt::format("{} {} {}", left, how, Expression::quoted(right));
  }
  return how == "==" || how == "!="
             ? fmt::format("round({}, 2) {} round({}, 2)", left, how, *number)
             : fmt::format("{} {} {}", left, how, *number);
}

/// The sum of some fields over the executions that `rows` selects. An absent one adds nothing.
std::string sum_of(const std::vector<std::string>& fields, const std::string& rows) {
  std::vector<std::string> sums;
  sums.reserve(fields.size());
  for (const std::string& field : fields) {
    sums.push_back(fmt::format("first(sum(if({}, {}, 0)), 0)", rows, field_of(field)));
  }
  return "(" + join(sums, " + ") + ")";
}

void read_total_condition(const Entry& entry, Clause& condition) {
  const bool is_count = condition.type == "count";
  entry.allow_only(is_count ? "id type dependency cmp threshold about"
                            : "id type dependency cmp threshold accumulate compare about");
  const std::string rows = is_count || entry.find("dependency") != nullptr
                               ? "(" + entry.expression("dependency").source() + ")"
                               : "true";
  // Where no row can tell, neither can their share.
  const std::string if_known = fmt::format("0 * sum({})", rows);
  const std::string chosen = rows + " && is_execution";
  condition.measure = Expression(
      is_count ? fmt::format("first(sum(if({}, calls, 0)), 0)", chosen)
               : fmt::format("{} + {} / {}", if_known, sum_of(entry.texts("accumulate"), chosen),
                             sum_of(entry.texts("compare"), "is_execution")));
  condition.expression = Expression(fmt::format(
      "{} && {}", rows, compared(entry, "(" + condition.measure->source() + ")", "threshold")));
}

void read_condition(const Entry& entry, Clause& condition) {
  condition.type = entry.value("type", [](const std::string& text) {
    const std::vector<std::string> types{"normal", "formula", "count", "accumulate", "expression"};
    return types[position_of("type", text, types)];
  });
  condition.measure.reset();
  entry.update("about", condition.about);
  if (condition.type == "count" || condition.type == "accumulate")
    return read_total_condition(entry, condition);
  std::string test;
  if (condition.type == "expression") {
    entry.allow_only("id type when dependency about");
    test = entry.expression("when").source();
  } else if (condition.type == "normal") {
    entry.allow_only("id type left cmp right dependency about");
    test = compared(entry, field_of(entry.text("left")), "right");
  } else {
    entry.allow_only("id type left formula cmp right dependency about");
    const std::vector<std::string> fields = entry.texts("left");
    const std::string formula =
        entry.value("formula", [&](const std::string& text) { return with_fields(text, fields); });
    condition.measure = Expression(formula);
    test = compared(entry, fmt::format("round({}, 6)", formula), "right");
  }
  if (entry.find("dependency") != nullptr) {
    test = fmt::format("({}) && ({})", entry.expression("dependency").source(), test);
  }
  condition.expression = Expression(test);
}

void read_field(const Entry& entry, Clause& field) {
  entry.allow_only("id value about collect aggregate");
  field.expression = entry.expression("value");
  entry.update("about", field.about);
  entry.update("collect", field.collect);
  if (entry.find("aggregate") != nullptr) field.is_aggregate = entry.value("aggregate", read_flag);
}

void read_rule(const Entry& entry, Clause& rule, bool is_new) {
  entry.allow_only(
      "id title when vendors recoverable least_share evidence estimate advice collect enabled "
      "msprof race");
  if (is_new || entry.find("when") != nullptr) rule.expression = entry.expression("when");
  if (is_new || entry.find("advice") != nullptr) rule.advice = entry.text("advice");
  if (is_new) rule.about = rule.id;
  entry.update("title", rule.about);
  entry.update("estimate", rule.estimate);
  entry.update("collect", rule.collect);
  if (entry.find("recoverable") != nullptr) rule.recoverable = entry.expression("recoverable");
  if (entry.find("enabled") != nullptr) rule.is_enabled = entry.value("enabled", read_flag);
  if (entry.find("race") != nullptr) rule.is_raced = entry.value("race", read_flag);
  if (entry.find("msprof") != nullptr) rule.msprof_rules = entry.texts("msprof");
  if (entry.find("evidence") != nullptr) {
    rule.evidence = entry.value("evidence", [](const std::string& text) { return Sentence(text); });
  }
  if (entry.find("least_share") != nullptr) {
    rule.least_share =
        entry.value("least_share", [](const std::string& text) { return read_number(text, 0, 1); });
  }
  if (entry.find("vendors") == nullptr) return;
  rule.vendors.clear();
  const std::vector<std::string> known(kVendorNames.begin(), kVendorNames.end());
  for (const std::string& vendor : entry.texts("vendors")) {
    if (std::ranges::count(known, lowercase(vendor)) == 0) {
      refuse_at(*entry.find("vendors"), unknown_name("vendor", vendor, known));
    }
    rule.vendors.push_back(lowercase(vendor));
  }
}

class RuleFile {
 public:
  RuleFile(const std::string& path, std::vector<Clause>& clauses)
      : path_(path), clauses_(clauses) {}

  void read(const YamlNode& root) {
    if (root.kind == YamlNode::Kind::kList) return read_list(root, std::nullopt);
    if (root.kind != YamlNode::Kind::kMap)
      refuse_at(root, "expected a list of conditions, or fields, conditions and rules");
    Entry(root).allow_only("fields conditions rules");
    for (const YamlNode& section : root.children) {
      if (section.kind == YamlNode::Kind::kNull) continue;
      if (section.kind != YamlNode::Kind::kList)
        refuse_at(section, fmt::format("'{}' must be a list", section.key));
      read_list(section, enum_named<ClauseKind>("key", section.key,
                                                std::array{"fields", "conditions", "rules"}));
    }
  }

 private:
  void read_list(const YamlNode& list, std::optional<ClauseKind> kind) {
    for (const YamlNode& item : list.children) {
      const Entry entry(item);
      const bool is_condition = entry.find("type") != nullptr || entry.find("cmp") != nullptr;
      read_entry(entry, kind.value_or(is_condition                     ? ClauseKind::kCondition
                                      : entry.find("value") != nullptr ? ClauseKind::kField
                                                                       : ClauseKind::kRule));
    }
  }

  void read_entry(const Entry& entry, ClauseKind kind) {
    const std::string id = entry.value("id", [](const std::string& text) {
      const auto is_plain = [](unsigned char c) {
        return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.';
      };
      if (text.empty() || !std::ranges::all_of(text, is_plain))
        throw InputError("use letters, digits and '_'");
      return text;
    });
    if (!ids_.insert(id).second) refuse_at(entry.node(), fmt::format("'{}' is defined twice", id));
    Clause clause{.kind = kind, .id = id};
    const auto old = std::ranges::find(clauses_, id, &Clause::id);
    const bool is_new = old == clauses_.end();
    if (!is_new && old->kind != kind) {
      refuse_at(entry.node(),
                fmt::format("'{}' names something of another kind, at {}", id, old->place));
    }
    if (!is_new) clause = std::move(*old);
    clause.place = fmt::format("{}: line {}", path_, entry.node().line);
    if (kind == ClauseKind::kField) read_field(entry, clause);
    if (kind == ClauseKind::kCondition) read_condition(entry, clause);
    if (kind == ClauseKind::kRule) read_rule(entry, clause, is_new);
    if (!is_new) clauses_.erase(old);
    clauses_.push_back(std::move(clause));
    if (clauses_.size() > kMostDefinitions) {
      refuse_at(entry.node(), fmt::format("there are over {} definitions", kMostDefinitions));
    }
  }

  const std::string& path_;
  std::vector<Clause>& clauses_;
  std::set<std::string> ids_;
};

}  // namespace

void read_rule_file(const std::string& path, std::vector<Clause>& clauses) {
  const std::string text = read_document(path, kLargestFile);
  try {
    RuleFile(path, clauses).read(parse_yaml(text));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path, error.what()));
  }
}

}  // namespace opgauge
