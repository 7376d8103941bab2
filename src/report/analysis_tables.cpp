#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "base/wording.h"
#include "report/analysis_parts.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

using Cells = std::vector<Grid::Cell>;

Grid::Cell time_cell(int64_t time) { return {duration_text(time)}; }
Grid::Cell figure_cell(std::optional<double> value) { return {value ? format_figure(*value) : ""}; }

template <typename T>
std::span<const T> first_of(const std::vector<T>& items, size_t most) {
  return std::span(items).first(std::min(most, items.size()));
}

Grid with_breakdown(std::vector<Grid::Column> columns) {
  for (const char* title : {"span", "compute", "exposed comm.", "copies", "idle"})
    columns.push_back({title, true});
  return {std::move(columns)};
}

void add_breakdown(Cells& row, const std::optional<Breakdown>& parts) {
  const Breakdown known = parts.value_or(Breakdown());
  for (const int64_t time :
       {known.span, known.compute, known.communication_exposed, known.copies, known.idle}) {
    row.push_back(parts ? time_cell(time) : Grid::Cell());
  }
}

std::string causes_text(const Analysis& analysis) {
  std::map<std::string, int64_t> causes;
  for (const DeviceSummary& device : analysis.devices) {
    for (const auto& [cause, time] : device.idle_by_cause) causes[cause] += time;
  }
  if (causes.size() == 1 && causes.contains("unknown")) return "the profile does not show why";
  std::multimap<int64_t, std::string, std::greater<>> ranked;
  for (const auto& [cause, time] : causes) ranked.emplace(time, cause);
  std::vector<std::string> parts;
  for (const auto& [time, cause] : ranked) {
    if (parts.size() < 3) parts.push_back(fmt::format("{} {}", cause, duration_text(time)));
  }
  return join(parts, ", ");
}

}  // namespace

Grid breakdown_grid(const Analysis& analysis) {
  Grid grid{{{analysis.devices.size() > 1 ? "all devices" : "device"},
             {"time", true},
             {"share", true},
             {""}}};
  if (!analysis.breakdown) return grid;
  const Breakdown& parts = *analysis.breakdown;
  const auto add = [&](const char* name, int64_t time, const std::string& remark) {
    grid.rows.push_back(
        {{name}, time_cell(time), {share_of(time, parts.span)}, {remark, Style::kDim}});
  };
  const auto hidden = [](int64_t time) {
    return time > 0 ? duration_text(time) + " more is hidden" : "none is hidden";
  };
  int64_t waiting = 0;
  for (const DeviceSummary& device : analysis.devices) waiting += device.peer_wait;
  add(analysis.executions > 0 ? "compute" : "operators", parts.compute, "");
  if (parts.communication_exposed + parts.communication_hidden > 0) {
    add("communication", parts.communication_exposed,
        hidden(parts.communication_hidden) +
            (waiting > 0 ? "; " + duration_text(waiting) + " looks like waiting for peers" : ""));
  }
  if (parts.copies + parts.copies_hidden > 0)
    add("copies", parts.copies, hidden(parts.copies_hidden));
  const bool is_host = analysis.devices[0].id < 0;
  if (is_host) grid.columns[0].title = "host";
  add(is_host ? "between them" : "idle", parts.idle, is_host ? "" : causes_text(analysis));
  return grid;
}

Grid devices_grid(const Analysis& analysis, size_t most) {
  Grid grid = with_breakdown({{"device"}, {"executions", true}});
  grid.columns.push_back({"peer wait", true});
  for (const DeviceSummary& device : first_of(analysis.devices, most)) {
    Cells& row = grid.rows.emplace_back(Cells{
        {clipped(device.label, 24), device.straggling.empty() ? Style::kPlain : Style::kCaution},
        {count_text(device.executions, "")}});
    add_breakdown(row, device.breakdown);
    if (!device.breakdown) row[3] = time_cell(device.compute_total);
    row.push_back(time_cell(device.peer_wait));
  }
  return grid;
}

Grid steps_grid(const Analysis& analysis, size_t most) {
  Grid grid = with_breakdown({{"device"}, {"step", true}, {"executions", true}});
  for (const DeviceSummary& device : analysis.devices) {
    for (const StepSummary& step : first_of(device.steps, most)) {
      add_breakdown(grid.rows.emplace_back(Cells{{clipped(device.label, 24)},
                                                 {std::to_string(step.id)},
                                                 {count_text(step.executions, "")}}),
                    step.breakdown);
    }
  }
  return grid;
}

Grid gaps_grid(const Analysis& analysis, size_t most) {
  Grid grid{{{"device"}, {"at", true}, {"gap", true}, {"cause"}, {"before"}}};
  for (const DeviceSummary& device : analysis.devices) {
    for (const GapSummary& gap : first_of(device.longest_gaps, most)) {
      grid.rows.push_back({{clipped(device.label, 24)},
                           time_cell(gap.start),
                           time_cell(gap.duration),
                           {gap.cause},
                           {clipped(gap.before, 48)}});
    }
  }
  return grid;
}

Grid operators_grid(const std::vector<OperatorTotal>& operators, const std::string& title,
                    size_t most) {
  Grid grid{{{title}, {"calls", true}, {"time", true}, {"share", true}, {""}}};
  int64_t all = 0;
  for (const OperatorTotal& one : operators) all += one.total;
  for (const OperatorTotal& one : first_of(operators, most)) {
    grid.rows.push_back({{clipped(one.label, 62)},
                         {count_text(one.count, "")},
                         time_cell(one.total),
                         {share_of(one.total, all)},
                         {one.is_suspect ? "suspect" : "", Style::kCaution}});
  }
  return grid;
}

Grid shapes_grid(const Analysis& analysis, size_t most) {
  Grid grid{{{"operator"},
             {"inputs"},
             {"calls", true},
             {"time", true},
             {"TFLOP/s", true},
             {"GB/s", true},
             {"of roof", true}}};
  for (const ShapeTotal& shape : first_of(analysis.shapes, most)) {
    grid.rows.push_back({{clipped(shape.of.label, 24)},
                         {clipped(shape.shapes, 30)},
                         {count_text(shape.of.count, "")},
                         time_cell(shape.of.total),
                         figure_cell(shape.tflops),
                         figure_cell(shape.bandwidth_gbs),
                         {shape.roofline_share ? share_text(*shape.roofline_share) : ""}});
  }
  return grid;
}

Grid outcomes_grid(const Analysis& analysis) {
  constexpr std::array kLeads{"", "too small: ", "collect ", "withheld: "};
  Grid grid{{{"rule"}, {"why"}}};
  for (const RuleOutcome& outcome : analysis.other_rules) {
    if (outcome.kind == RuleOutcome::Kind::kNoMatch) continue;
    grid.rows.push_back(
        {{outcome.rule}, {kLeads[static_cast<size_t>(outcome.kind)] + outcome.reason}});
  }
  return grid;
}

std::vector<std::pair<std::string, Grid>> all_grids(const Analysis& analysis, size_t most) {
  std::vector<std::pair<std::string, Grid>> grids{
      {"Where the time goes", breakdown_grid(analysis)},
      {"Devices", devices_grid(analysis, analysis.devices.size() > 1 ? SIZE_MAX : 0)},
      {"Steps", steps_grid(analysis, SIZE_MAX)},
      {"The longest gaps", gaps_grid(analysis, 5)},
      {"Executions", operators_grid(analysis.operators, "operator", most)},
      {"By the framework's operator", operators_grid(analysis.callers, "operator", most)},
      {"By shape", shapes_grid(analysis, most)},
      {"Copies", operators_grid(analysis.copies, "copy", most)},
      {"On the host, by self time", operators_grid(analysis.host_operators, "operator", most)},
      {"Rules without a finding", outcomes_grid(analysis)}};
  std::erase_if(grids, [](const auto& titled) { return titled.second.rows.empty(); });
  return grids;
}

std::string render_markdown(const Analysis& analysis, bool /*colour*/) {
  std::string text = markdown_text(headline(analysis)) + "\n";
  for (const Caveat& caveat : analysis.caveats) {
    text += fmt::format("\n> **{}**: {}\n",
                        Caveat::kSeverityNames[static_cast<size_t>(caveat.severity)],
                        markdown_text(caveat_text(caveat, 3, analysis.source.files.size() > 1)));
  }
  Grid findings{{{"recoverable", true}, {"finding"}, {"evidence"}, {"next step"}, {"estimate"}}};
  for (const Finding& finding : analysis.findings) {
    const std::string doubts =
        finding.qualifications.empty() ? "" : "; but " + join_with_and(finding.qualifications);
    findings.rows.push_back(
        {time_cell(finding.recoverable),
         {finding.title},
         {evidence_text(finding.operators[0])},
         {finding.command.empty() ? finding.advice : finding.advice + " Run: " + finding.command},
         {finding.estimate + doubts}});
  }
  if (!findings.rows.empty()) text += "\n### What to fix\n\n" + findings.markdown();
  for (const auto& [title, grid] : all_grids(analysis, kMostPrintedRows))
    text += fmt::format("\n### {}\n\n{}", title, grid.markdown());
  return text;
}

std::string render_csv(const Analysis& analysis, bool /*colour*/) {
  Grid grid{{{"name"}, {"kind"}, {"count", true}, {"total_us", true}}};
  for (const OperatorTotal& one :
       analysis.executions > 0 ? analysis.operators : analysis.host_operators) {
    grid.rows.push_back({{one.name},
                         {one.kind},
                         {std::to_string(one.count)},
                         {fmt::format("{:.3f}", static_cast<double>(one.total) / 1000)}});
  }
  return grid.csv();
}

std::string render_left_out(const Analysis& analysis) {
  return caveat_lines(analysis.caveats, 3, true, false);
}

}  // namespace opgauge
