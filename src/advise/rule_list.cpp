#include <fmt/core.h>

#include <algorithm>

#include "advise/advise.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// A formula that a file wraps over lines, on one.
std::string one_line(std::string_view text) {
  std::vector<std::string> words;
  for (const std::string& line : split(text, '\n')) {
    if (!line.empty()) words.push_back(line);
  }
  return join(words, " ");
}

RuleEntry entry_of(const Clause& clause, const Rulebook& rulebook) {
  constexpr std::array kKinds{"field", "condition", "rule"};
  const std::string formula = one_line(clause.expression.source());
  RuleEntry entry{clause.id, kKinds[static_cast<size_t>(clause.kind)],
                  clause.about.empty() ? formula : clause.about};
  const auto add = [&](std::string key, const std::string& value) {
    if (!value.empty()) entry.details.emplace_back(std::move(key), value);
  };
  add("type", clause.type);
  if (clause.kind == ClauseKind::kRule) {
    add("vendors", clause.vendors.empty() ? "all" : join(clause.vendors, ", "));
    if (!clause.is_enabled) add("enabled", "false");
  }
  add(clause.kind == ClauseKind::kField ? "value" : "when", formula);
  std::vector<std::string> uses;
  for (const std::string& name : clause.expression.names()) {
    const Clause* used = rulebook.find(name);
    if (used != nullptr && !used->about.empty()) uses.push_back(name + ": " + used->about);
  }
  add("uses", join(uses, ". "));
  if (clause.recoverable) add("recoverable", one_line(clause.recoverable->source()));
  add("estimate", clause.estimate);
  add("evidence", clause.evidence.source);
  add("advice", clause.advice);
  add("collect", clause.collect);
  add("msprof", join(clause.msprof_rules, ", "));
  add("source", clause.place);
  return entry;
}

RuleEntry entry_of(const BuiltinField& field) {
  RuleEntry entry{std::string(field.name), "field", std::string(field.about)};
  entry.details.emplace_back("type", field.is_text ? "text" : "number");
  if (!field.collect.empty()) entry.details.emplace_back("collect", field.collect);
  return entry;
}

[[noreturn]] void refuse(const std::string& id, const std::vector<std::string>& known) {
  const auto nearest = nearest_name(id, known);
  throw InputError(fmt::format(
      "unknown rule, condition or field '{}'; {}", id,
      nearest ? fmt::format("did you mean '{}'?", *nearest) : "`opgauge rules --all` lists them"));
}

}  // namespace

RuleList list_rules(const Rulebook& rulebook, const std::string& id, bool all) {
  RuleList list{.is_one = !id.empty()};
  std::vector<std::string> known;
  const auto is_wanted = [&](const std::string& name) {
    known.push_back(name);
    return lowercase(name) == lowercase(id);
  };
  for (const ClauseKind kind : {ClauseKind::kRule, ClauseKind::kCondition, ClauseKind::kField}) {
    for (const Clause& clause : rulebook.clauses()) {
      if (clause.kind != kind) continue;
      const bool is_named =
          is_wanted(clause.id) || std::ranges::any_of(clause.msprof_rules, is_wanted);
      if (list.is_one ? is_named : all || kind != ClauseKind::kField)
        list.entries.push_back(entry_of(clause, rulebook));
    }
  }
  for (const BuiltinField& field : builtin_fields()) {
    const bool is_named = is_wanted(std::string(field.name));
    if (list.is_one ? is_named : all) list.entries.push_back(entry_of(field));
  }
  if (list.entries.empty() && list.is_one) refuse(id, known);
  return list;
}

}  // namespace opgauge
