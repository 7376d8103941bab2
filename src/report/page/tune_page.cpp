#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/compare_parts.h"
#include "report/importance.h"
#include "report/numbers.h"
#include "report/page/compare_charts.h"
#include "report/page/pages.h"
#include "report/tune_parts.h"

namespace opgauge {
namespace {

using enum Chart::Unit;
using enum Chart::Mark;

constexpr size_t kMostOpenRuns = 3;

Chart convergence_chart(const TuneRun& run) {
  Chart chart{.kind = Chart::Kind::kLine,
              .title = "Convergence",
              .x = {"trial"},
              .y = {"time", kSeconds, true},
              .series = {{"trials", kPoints}, {"best so far", kSteps}}};
  Chart::Point best{.y = HUGE_VAL};
  double number = 0;
  for (const TuneTrial& trial : run.trials) {
    number += 1;
    const auto time = trial.measurement.time_ms();
    if (!time) continue;
    const Chart::Point point{number, *time / 1e3,
                             clipped(describe(run.parameters, trial.configuration), 160)};
    chart.series[0].points.push_back(point);
    if (point.y < best.y) chart.series[1].points.push_back(best = point);
  }
  if (best.x < number) chart.series[1].points.push_back({number, best.y, best.label});
  if (run.optimum_ms) {
    const double least = *run.optimum_ms / 1e3;
    chart.series.push_back({"the least in the space", kGuide, {{1, least}, {number, least}}});
  }
  return chart;
}

Chart importance_chart(const TuneRun& run, const std::vector<double>& shares) {
  Chart chart{.title = "Which parameters matter",
              .caption =
                  "What each explains alone, among these trials. A search favours good regions, so "
                  "this is a hint, and not a property of the whole space.",
              .x = {"share of the variance of log time", kShare}};
  for (size_t i = 0; i < shares.size(); ++i) {
    if (run.parameters[i].values.size() > 1)
      chart.rows.push_back({run.parameters[i].name, {shares[i]}, share_text(shares[i])});
  }
  std::ranges::sort(chart.rows, std::greater(), &Chart::Row::values);
  return chart;
}

Chart values_chart(const TuneRun& run, size_t parameter) {
  const Parameter& one = run.parameters[parameter];
  Chart chart{.kind = Chart::Kind::kScatter,
              .title = "Time by " + one.name,
              .x = {.title = one.name, .names = one.values},
              .y = {"time", kSeconds, true}};
  for (const TuneTrial& trial : run.trials) {
    chart.series_called("trials", kPoints)
        .points.push_back({static_cast<double>(trial.configuration[parameter]),
                           trial.measurement.time_ms().value_or(0) / 1e3,
                           clipped(describe(run.parameters, trial.configuration), 160)});
  }
  return chart;
}

Chart final_race_chart(const TuneRun& run) {
  Chart chart{.title = "The final race: speed-up over the default",
              .x = {"speed-up", kRatio, true}};
  for (const Finalist& one : run.finalists) {
    if (one.speedup && one.label != kDefaultLabel)
      chart.rows.push_back(speedup_row(one.label, *one.speedup));
  }
  return chart;
}

void add_run(const TuneRun& run, Metric metric, Page& page) {
  for (const std::string& note : notes_of(run)) page.note(note);
  page.table(grid_of(run, metric));
  page.chart(final_race_chart(run));
  page.chart(convergence_chart(run));
  const std::vector<double> shares = importance_of_parameters(run);
  if (const auto top = std::ranges::max_element(shares); top != shares.end() && *top > 0) {
    page.chart(values_chart(run, top - shares.begin()));
    page.chart(importance_chart(run, shares));
  }
  for (const std::string& failure : failures_of(run)) page.note(failure, Style::kCaution);
}

}  // namespace

Page page_of(const TuneResult& result) {
  const std::string what = operators_text(result);
  Page page("tune", result.environment ? subject_text(what, *result.environment) : what,
            answer(result));
  for (const std::string& caveat : caveats_of(result)) page.caveat(caveat);
  if (result.error) page.note(*result.error, Style::kBad);
  for (const TuneRun& run : result.runs) {
    if (result.runs.size() > kMostOpenRuns) {
      page.begin_fold(run_title(run), answer(run, result.metric), false);
      add_run(run, result.metric, page);
      page.end_fold();
      page.spare_chart(convergence_chart(run));
      continue;
    }
    if (result.runs.size() > 1) {
      page.heading(run_title(run));
      page.note(answer(run, result.metric), Style::kBold);
    }
    add_run(run, result.metric, page);
  }
  add_projection(result.projection, page);
  if (result.environment) page.provenance(provenance(result));
  return page;
}

}  // namespace opgauge
