#include "report/history_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <span>

#include "report/gate_parts.h"
#include "report/numbers.h"

namespace opgauge {
namespace {

std::string date_text(std::string date) {
  std::ranges::replace(date, 'T', ' ');
  return date.substr(0, std::string_view("2000-01-01 00:00").size());
}

/// Changes under a tenth do not fill its height, so that noise looks flat.
std::string sparkline(std::span<const HistoryPoint> points, double least, double most) {
  constexpr std::array kBars{"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr size_t kWidth = 30;
  const double span = std::max(most - least, 0.1 * least);
  std::string line;
  for (const HistoryPoint& point : points.last(std::min(points.size(), kWidth))) {
    const double height = span > 0 ? (point.time_ms.value_or(least) - least) / span : 0;
    line += point.time_ms ? kBars[std::lround(height * (kBars.size() - 1))] : "×";
  }
  return line;
}

}  // namespace

std::vector<HistoryGroup> groups_of(const History& history) {
  std::map<SeriesKey, HistoryGroup> groups;
  for (const History::Series& series : history.series) {
    SeriesKey key = series.of;
    key.impl.clear();
    HistoryGroup& group = groups[key];
    group.title = fmt::format("{} {} {}{}", key.op, key.shape, key.dtype,
                              key.pass.empty() || key.pass == "forward" ? "" : " " + key.pass);
    group.where = key.machine + "; " + key.settings;
    group.series.push_back(&series);
  }
  std::vector<HistoryGroup> list;
  list.reserve(groups.size());
  for (auto& [key, group] : groups) list.push_back(std::move(group));
  return list;
}

std::string answer(const History& history) {
  const std::string of = history.op.empty() ? "" : " of " + history.op;
  if (history.runs.empty()) return fmt::format("The history has no such run{}.", of);
  return fmt::format("{}{}, from {} to {} UTC.", count_text(std::ssize(history.runs), "run"), of,
                     date_text(history.runs.back().date), date_text(history.runs.front().date));
}

Grid runs_grid(const History& history) {
  Grid grid{{{"run", true}, {"date"}, {"commit"}, {"command"}, {"answer"}}};
  for (const PastRun& run : history.runs) {
    grid.rows.push_back({{std::to_string(run.id)},
                         {date_text(run.date)},
                         {run.commit},
                         {run.command + " " + clipped(run.operators, 24)},
                         {clipped(run.answer, 90)}});
  }
  return grid;
}

Grid trends_grid(const HistoryGroup& group) {
  Grid grid{{{"impl"},
             {"runs", true},
             {"first", true},
             {"best", true},
             {"latest", true},
             {"since first", true},
             {"time"}}};
  for (const History::Series* series : group.series) {
    std::vector<double> times;
    for (const HistoryPoint& point : series->points) {
      if (point.time_ms) times.push_back(*point.time_ms);
    }
    auto& row = grid.rows.emplace_back(
        std::vector<Grid::Cell>{{series->of.impl}, {std::to_string(series->points.size())}});
    row.resize(grid.columns.size());
    const HistoryPoint& last = series->points.back();
    row[4] = last.time_ms ? Grid::Cell{format_milliseconds(*last.time_ms), Style::kBold}
                          : Grid::Cell{last.status, Style::kBad};
    if (times.empty()) continue;
    const auto [least, most] = std::ranges::minmax(times);
    row[2] = {format_milliseconds(times.front())};
    row[3] = {format_milliseconds(least)};
    if (last.time_ms && times.size() > 1) row[5] = {change_text(times.back() / times.front() - 1)};
    row[6] = {sparkline(series->points, least, most)};
  }
  return grid;
}

Grid points_grid(const HistoryGroup& group) {
  Grid grid{{{"run", true}, {"date"}, {"commit"}}};
  std::map<int64_t, std::vector<Grid::Cell>, std::greater<>> rows;
  for (const History::Series* series : group.series) {
    for (const HistoryPoint& point : series->points) {
      std::vector<Grid::Cell>& row = rows[point.run];
      if (row.empty()) row = {{std::to_string(point.run)}, {date_text(point.date)}, {point.commit}};
      row.resize(grid.columns.size());
      row.push_back(point.time_ms ? Grid::Cell{format_milliseconds(*point.time_ms)}
                                  : Grid::Cell{point.status, Style::kBad});
    }
    grid.columns.push_back({series->of.impl, true});
  }
  for (auto& [run, row] : rows) grid.rows.push_back(std::move(row));
  return grid;
}

std::string label_of(const HistoryPoint& point) {
  return point.commit.empty() ? fmt::format("run {}", point.run) : point.commit;
}

}  // namespace opgauge
