#include "advise/findings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "base/wording.h"

namespace opgauge {
namespace {

constexpr size_t kMostOperators = 20;

void add_once(std::vector<std::string>& texts, std::string_view text) {
  if (!text.empty() && std::ranges::count(texts, text) == 0) texts.emplace_back(text);
}

std::string figure_text(double value, const std::string& style) {
  if (value < 0) return fmt::format("{:.3g}", value);
  if (style == "%") return share_text(value);
  if (style == "time") return duration_text(1000 * value);
  if (style == "bytes") return format_bytes(value);
  return value == std::floor(value) ? fmt::format("{:.0f}", value) : format_figure(value);
}

double mean_of(const Column& column, const std::vector<size_t>& rows) {
  double sum = 0;
  double count = 0;
  for (const size_t row : rows) {
    if (std::isnan(column[row])) continue;
    sum += column[row];
    ++count;
  }
  return count > 0 ? sum / count : kUnknown;
}

struct GroupMatches {
  Total total;
  double recoverable = 0;
  std::vector<size_t> rows;
};

}  // namespace

void RuleTally::add(Sheet& sheet) {
  if (!sheet.applies(rule_)) return;
  applies_ = true;
  const Trust& trust = sheet.study().trust;
  const uint8_t bases = rulebook_.bases_of(rule_);
  if (const std::string* reason = trust.withheld(bases)) {
    withheld_ = *reason;
    return;
  }
  const std::vector<int8_t> matches = sheet[rule_.id].as_truths(sheet.rows());
  const int64_t unknown = std::ranges::count(matches, Column::kCannotTell);
  std::vector<size_t> rows;
  for (auto at = matches.begin(); (at = std::find(at, matches.end(), 1)) != matches.end(); ++at) {
    const auto row = static_cast<size_t>(at - matches.begin());
    if (trust.has_bad_duration[row] ||
        ((bases & kOnCounters) != 0 && trust.has_bad_counters[row])) {
      withheld_ = trust.has_bad_duration[row] ? "its tasks' durations are suspect"
                                              : "its tasks' counters are suspect";
      ++cannot_tell_;
    } else {
      rows.push_back(row);
    }
  }
  cannot_tell_ += unknown;
  if (unknown > 0 && to_collect_.empty()) note_unknown(sheet);
  if (rows.empty()) return;
  devices_.push_back(sheet.study().device.label);
  for (const Trust::Doubt& doubt : trust.doubts) {
    if ((doubt.bases & bases) != 0) add_once(qualifications_, doubt.reason);
  }
  add_matches(sheet, rows);
}

/// A rule that lacks a field on some rows only, as a matmul's sizes on a copy, lacks nothing.
void RuleTally::note_unknown(Sheet& sheet) {
  std::vector<std::string> wanted;
  std::vector<std::string> lacking;
  std::vector<std::string> open = rule_.expression.names();
  for (size_t i = 0; i < open.size(); ++i) {
    const std::string name = open[i];
    const Clause* clause = rulebook_.find(name);
    const BuiltinField* builtin = Rulebook::find_builtin(name);
    const std::string_view collect = clause != nullptr    ? std::string_view(clause->collect)
                                     : builtin != nullptr ? builtin->collect
                                                          : "";
    const bool is_field = clause == nullptr || clause->kind == ClauseKind::kField;
    if (is_field && !sheet.lacks(name)) continue;
    if (is_field) add_once(lacking, name);
    add_once(wanted, collect);
    if (clause == nullptr || !collect.empty()) continue;
    for (const std::string& next : clause->expression.names()) add_once(open, next);
  }
  if (lacking.empty()) return;
  to_collect_ = !rule_.collect.empty() ? rule_.collect
                : !wanted.empty()      ? join(wanted, "; ")
                                       : "a profile with " + join_with_and(lacking);
}

void RuleTally::add_matches(Sheet& sheet, const std::vector<size_t>& rows) {
  const Study& study = sheet.study();
  const Profile& profile = *study.device.profile;
  const Column gains =
      rule_.recoverable ? sheet.evaluate(*rule_.recoverable) : Column{.uniform = 0};
  const auto span = static_cast<double>(study.timeline.whole.span);
  std::vector<GroupMatches> groups(study.groups.all.size());
  for (const size_t row : rows) {
    const Task& task = study.device.tasks[row];
    GroupMatches& group = groups[study.groups.of_task[row]];
    group.total.add(task);
    const double most = std::max(span, static_cast<double>(task.duration));
    if (gains[row] > 0) group.recoverable += std::min(1000 * gains[row], most);
    group.rows.push_back(row);
  }
  for (size_t index = 0; index < groups.size(); ++index) {
    const GroupMatches& matches = groups[index];
    if (matches.rows.empty()) continue;
    const Group& group = study.groups.all[index];
    const auto [entry, is_new] = operators_.try_emplace(std::string(profile.texts[group.name]));
    Finding::Operator& totals = entry->second.totals;
    if (is_new)
      totals.of = {entry->first, short_name(entry->first), std::string(name_of(group.kind))};
    totals.of.count += matches.total.count;
    totals.of.total += matches.total.time();
    totals.recoverable += std::llround(std::min(matches.recoverable, 1e15));
    const double weight =
        rule_.recoverable ? matches.recoverable : static_cast<double>(matches.total.whole);
    if (weight <= entry->second.best_shapes) continue;
    entry->second.best_shapes = weight;
    entry->second.profile = &profile;
    entry->second.example = &study.device.tasks[matches.rows[0]];
    // A compiled graph's inputs are not those of the kernels inside it.
    const bool are_its_own = study.groups.workloads[group.workload].kind == group.kind;
    totals.shapes = describe_shapes(
        Operands(profile, profile.signatures[are_its_own ? group.signature : 0]).inputs);
    totals.described = matches.total.count;
    describe(sheet, matches.rows, totals);
  }
}

void RuleTally::describe(Sheet& sheet, const std::vector<size_t>& rows,
                         Finding::Operator& about) const {
  about.evidence.clear();
  about.values.clear();
  for (const Sentence::Part& part : rule_.evidence.parts) {
    about.evidence += part.text;
    if (part.field.empty()) continue;
    const Column& column = sheet[part.field];
    const double value = column.texts != nullptr ? column[rows[0]] : mean_of(column, rows);
    if (!std::isfinite(value)) {
      about.evidence += "?";
    } else if (column.texts != nullptr) {
      about.evidence += clipped(short_name((*column.texts)[static_cast<TextId>(value)]), 70);
    } else {
      about.evidence += figure_text(value, part.style);
      about.values[part.field] = value;
    }
  }
  if (rule_.evidence.parts.empty()) about.evidence = "meets " + rule_.expression.source();
}

void RuleTally::report(Nanos compute, RaceCommands& command_for, Analysis& analysis) const {
  using enum RuleOutcome::Kind;
  if (!applies_) return;
  if (operators_.empty()) {
    const auto kind = !withheld_.empty()     ? kWithheld
                      : !to_collect_.empty() ? kCannotTell
                                             : kNoMatch;
    analysis.other_rules.push_back({rule_.id, kind, kind == kWithheld ? withheld_ : to_collect_});
    return;
  }
  Finding finding{.rule = rule_.id,
                  .title = rule_.about,
                  .estimate = !rule_.estimate.empty() ? rule_.estimate
                              : rule_.recoverable     ? "The sum of " + rule_.recoverable->source()
                                                      : "Not estimated",
                  .advice = rule_.advice,
                  .cannot_tell = cannot_tell_,
                  .operator_count = std::ssize(operators_),
                  .devices = devices_,
                  .qualifications = qualifications_};
  std::vector<const Finding::Operator*> ranked;
  for (const auto& [name, concerned] : operators_) {
    ranked.push_back(&concerned.totals);
    finding.recoverable += concerned.totals.recoverable;
    finding.executions += concerned.totals.of.count;
  }
  if (rule_.recoverable && rule_.least_share > 0 &&
      static_cast<double>(finding.recoverable) <=
          rule_.least_share * static_cast<double>(compute)) {
    analysis.other_rules.push_back(
        {rule_.id, kMinor,
         fmt::format("it would recover only {}", duration_text(finding.recoverable))});
    return;
  }
  std::ranges::sort(ranked, {}, [](const Finding::Operator* one) {
    return std::tuple(-one->recoverable, -one->of.total, std::string_view(one->of.name));
  });
  ranked.resize(std::min(ranked.size(), kMostOperators));
  for (const Finding::Operator* one : ranked) finding.operators.push_back(*one);
  if (const Concerned& first = operators_.at(ranked[0]->of.name);
      rule_.is_raced && first.example != nullptr)
    finding.command = command_for(*first.profile, *first.example);
  if (!withheld_.empty())
    finding.qualifications.push_back("some tasks were left out: " + withheld_);
  analysis.findings.push_back(std::move(finding));
}

}  // namespace opgauge
