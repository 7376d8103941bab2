#include "report/history_parts.h"
#include "report/page/pages.h"

namespace opgauge {
namespace {

Chart trend_chart(const HistoryGroup& group) {
  Chart chart{.kind = Chart::Kind::kLine,
              .title = group.title,
              .caption = group.where + ". Whiskers hold the middle half of the samples.",
              .x = {"runs, the oldest first"},
              .y = {"time", Chart::Unit::kSeconds}};
  std::map<int64_t, std::pair<std::string, double>> places;
  for (const History::Series* series : group.series) {
    for (const HistoryPoint& point : series->points) places[point.run].first = label_of(point);
  }
  for (auto& [run, place] : places) {
    place.second = static_cast<double>(chart.x.names.size());
    chart.x.names.push_back(place.first);
  }
  for (const History::Series* series : group.series) {
    for (const HistoryPoint& point : series->points) {
      if (!point.time_ms) continue;
      chart.series_called(series->of.impl, Chart::Mark::kLine)
          .points.push_back({places[point.run].second,
                             *point.time_ms / 1e3,
                             point.date,
                             {{point.p25_ms / 1e3, point.p75_ms / 1e3}}});
    }
  }
  return chart;
}

}  // namespace

Page page_of(const History& history) {
  Page page("history", history.op.empty() ? "All operators" : history.op, answer(history));
  for (const std::string& warning : history.warnings) page.caveat(warning);
  const std::vector<HistoryGroup> groups = groups_of(history);
  if (!groups.empty()) page.heading("Over time");
  for (const HistoryGroup& group : groups) page.chart(trend_chart(group));
  for (const HistoryGroup& group : groups) {
    page.begin_fold(group.title, group.where, false);
    page.table(points_grid(group));
    page.end_fold();
  }
  if (!history.runs.empty()) page.heading("Runs");
  page.table(runs_grid(history));
  return page;
}

}  // namespace opgauge
