#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/wording.h"
#include "report/diff_parts.h"
#include "report/page/pages.h"

namespace opgauge {
namespace {

using enum Chart::Unit;

Chart changes_chart(std::string title, const std::vector<Change>& changes) {
  constexpr size_t kMostBars = 15;
  Chart chart{.title = std::move(title), .x = {"change in time", kSeconds}};
  for (const Change& change : std::span(changes).first(std::min(changes.size(), kMostBars))) {
    chart.rows.push_back({clipped(change.label, 120),
                          {change.difference() / 1e9},
                          signed_time(change.difference()) + ", " + change.verdict,
                          style_of(change)});
  }
  return chart;
}

Chart before_and_after(const Diff& diff) {
  Chart chart{.kind = Chart::Kind::kScatter,
              .title = "Each operator, before and after",
              .caption = "Above the line it got slower.",
              .x = {"before", kSeconds, true},
              .y = {"after", kSeconds, true}};
  std::vector<double> times;
  for (const Change& change : diff.operators) {
    if (change.before.time <= 0 || change.after.time <= 0) continue;
    times.insert(times.end(), {change.before.time / 1e9, change.after.time / 1e9});
    chart.series_called(change.verdict, Chart::Mark::kPoints)
        .points.push_back({times.end()[-2], times.back(), clipped(change.label, 80)});
  }
  if (times.empty()) return chart;
  const auto [least, most] = std::ranges::minmax(times);
  chart.series.push_back({"no change", Chart::Mark::kGuide, {{least, least}, {most, most}}});
  return chart;
}

}  // namespace

Page page_of(const Diff& diff) {
  constexpr size_t kMostRows = 200;
  Page page(
      "diff",
      fmt::format("{} to {}, matched by {}", diff.before.path, diff.after.path, diff.matched_by),
      answer(diff));
  if (diff.slowdown_allowed)
    page.caveat(gate_text(diff), diff.gate_failures.empty() ? Style::kGood : Style::kBad);
  add_caveats(diff.caveats, true, page);
  const auto count = [&](const char* verdict) {
    return std::to_string(std::ranges::count(diff.operators, verdict, &Change::verdict));
  };
  page.figures({{"before", duration_text(diff.total.before.time)},
                {"after", duration_text(diff.total.after.time)},
                {"operators slower", count("slower")},
                {"faster", count("faster")},
                {"new", count("new")},
                {"gone", count("gone")}});
  page.heading("Changes");
  page.chart(changes_chart("The operators that changed most", diff.operators));
  page.chart(changes_chart("The timeline", diff.parts));
  page.chart(before_and_after(diff));
  page.heading("Tables");
  for (const Grid& grid : grids_of(diff, kMostRows)) page.table(grid);
  return page;
}

}  // namespace opgauge
