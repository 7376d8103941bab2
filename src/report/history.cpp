#include <fmt/core.h>

#include "report/formats.h"
#include "report/history_parts.h"
#include "report/named_row.h"
#include "report/page/pages.h"

namespace opgauge {
namespace {

std::string warning_lines(const History& history, bool colour) {
  std::string text;
  for (const std::string& warning : history.warnings)
    text += styled(warning, Style::kCaution, colour) + "\n";
  return text;
}

std::string history_text(const History& history, bool colour) {
  std::string text =
      styled(answer(history), Style::kBold, colour) + "\n" + warning_lines(history, colour);
  for (const HistoryGroup& group : groups_of(history)) {
    text +=
        fmt::format("\n{}\n  {}\n{}", styled(group.title, Style::kBold, colour),
                    styled(group.where, Style::kDim, colour), trends_grid(group).aligned(colour));
  }
  return history.runs.empty() ? text : text + "\n" + runs_grid(history).aligned(colour);
}

std::string history_markdown(const History& history, bool /*colour*/) {
  std::string text = "**" + markdown_text(answer(history)) + "**\n";
  for (const std::string& warning : history.warnings)
    text += "\n> " + markdown_text(warning) + "\n";
  for (const HistoryGroup& group : groups_of(history)) {
    text += fmt::format("\n### {}\n\n{}\n\n{}", markdown_text(group.title),
                        markdown_text(group.where), points_grid(group).markdown());
  }
  return history.runs.empty() ? text : text + "\n" + runs_grid(history).markdown();
}

NamedRow row_of(const PastRun& run) {
  NamedRow row;
  row.integer("run", run.id);
  row.text("date", run.date);
  row.text("commit", run.commit);
  row.text("command", run.command);
  row.text("operators", run.operators);
  row.text("machine", run.machine);
  row.text("answer", run.answer);
  return row;
}

NamedRow row_of(const SeriesKey& key, const HistoryPoint& point) {
  NamedRow row;
  row.integer("run", point.run);
  row.text("date", point.date);
  row.text("commit", point.commit);
  row.text("op", key.op);
  row.text("shape", key.shape);
  row.text("dtype", key.dtype);
  row.text("pass", key.pass);
  row.text("impl", key.impl);
  row.text("status", point.status);
  row.number("time_ms", point.time_ms);
  row.text("machine", key.machine);
  row.text("settings", key.settings);
  return row;
}

std::string history_csv(const History& history, bool /*colour*/) {
  if (history.op.empty()) {
    Grid grid{row_of(PastRun()).columns()};
    for (const PastRun& run : history.runs) grid.rows.push_back(row_of(run).cells());
    return grid.csv();
  }
  Grid grid{row_of({}, {}).columns()};
  for (const auto& [key, points] : history.series) {
    for (const HistoryPoint& point : points) grid.rows.push_back(row_of(key, point).cells());
  }
  return grid.csv();
}

}  // namespace

const std::vector<Format<History>>& history_formats() {
  static const std::vector<Format<History>> table{
      {"text", history_text},
      {"table", history_markdown},
      {"json", [](const History& history, bool) { return to_json(history); }},
      {"csv", history_csv, [](const History& history) { return warning_lines(history, false); }},
      {kHtml, render_html<History>}};
  return table;
}

}  // namespace opgauge
