#include "advise/advise.h"

#include <algorithm>
#include <cmath>

#include "advise/findings.h"
#include "advise/totals.h"

namespace opgauge {
namespace {

/// One value for the whole device, if it is one.
std::optional<double> single_value(const Column& column) {
  return column.is_uniform() && std::isfinite(column.uniform) ? std::optional(column.uniform)
                                                              : std::nullopt;
}

/// The executions that each row stands for, in an array small enough to sweep for each condition.
std::vector<uint32_t> executions_by_row(const DevicePart& device) {
  std::vector<uint32_t> counts;
  counts.reserve(device.tasks.size());
  for (const Task& task : device.tasks) counts.push_back(task.is_execution ? task.count : 0);
  return counts;
}

void count_matches(const Column& matches, const std::vector<uint32_t>& counts,
                   ConditionTotal& total) {
  const std::vector<int8_t> truths = matches.as_truths(counts.size());
  int64_t evaluable = 0;
  int64_t matching = 0;
  for (size_t row = 0; row < counts.size(); ++row) {
    evaluable += counts[row] * static_cast<uint32_t>(truths[row] >= 0);
    matching += counts[row] * static_cast<uint32_t>(truths[row] > 0);
  }
  total.evaluable += evaluable;
  total.matches += matching;
}

/// Whether it reads only what the report gives once for each device.
bool is_about_device(const Clause& condition, const Rulebook& rulebook) {
  const std::vector<std::string> names = condition.expression.names();
  return !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
    const Clause* field = rulebook.find(name);
    const BuiltinField* builtin = Rulebook::find_builtin(name);
    return field != nullptr ? field->is_aggregate : builtin != nullptr && builtin->is_aggregate;
  });
}

void add_conditions(Sheet& sheet, const Rulebook& rulebook, DeviceSummary& device,
                    std::map<std::string, ConditionTotal>& totals) {
  const std::vector<uint32_t> counts = executions_by_row(sheet.study().device);
  const std::vector<uint32_t> once{1};
  for (const BuiltinField& field : builtin_fields()) {
    const std::string name(field.name);
    if (field.is_aggregate) device.aggregates[name] = single_value(sheet[name]);
  }
  for (const Clause& clause : rulebook.clauses()) {
    if (clause.is_aggregate) device.aggregates[clause.id] = single_value(sheet[clause.id]);
    if (clause.kind != ClauseKind::kCondition) continue;
    ConditionTotal& total = totals[clause.id];
    count_matches(sheet[clause.id], total.is_per_operator ? counts : once, total);
    if (clause.measure && (clause.type != "formula" || !total.is_per_operator)) {
      device.aggregates[clause.id] = single_value(sheet.evaluate(*clause.measure));
    }
  }
}

}  // namespace

Analysis advise(const Capture& capture, const Rulebook& rulebook,
                const std::optional<Peaks>& peaks) {
  const std::vector<Study> studies = study_devices(capture, peaks);
  Analysis analysis{.source = source_of(capture), .caveats = caveats_of(capture, studies)};
  add_totals(capture, studies, analysis);

  std::map<std::string, ConditionTotal> conditions;
  std::vector<RuleTally> tallies;
  for (const Clause& clause : rulebook.clauses()) {
    if (clause.kind == ClauseKind::kRule) tallies.emplace_back(clause, rulebook);
    if (clause.kind != ClauseKind::kCondition) continue;
    conditions[clause.id] = {clause.id, !is_about_device(clause, rulebook)};
  }
  Nanos compute = 0;
  for (size_t i = 0; i < studies.size(); ++i) {
    Sheet sheet(studies[i], rulebook);
    add_conditions(sheet, rulebook, analysis.devices[i], conditions);
    for (RuleTally& tally : tallies) tally.add(sheet);
    compute += analysis.devices[i].compute_total;
  }
  for (auto& [id, total] : conditions) analysis.conditions.push_back(std::move(total));
  RaceCommands commands(capture);
  for (const RuleTally& tally : tallies) tally.report(compute, commands, analysis);
  std::ranges::sort(analysis.findings, {}, [](const Finding& finding) {
    return std::pair(-finding.recoverable, std::string_view(finding.rule));
  });
  return analysis;
}

}  // namespace opgauge
