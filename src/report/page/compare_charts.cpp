#include "report/page/compare_charts.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "report/compare_parts.h"
#include "report/numbers.h"

namespace opgauge {
namespace {

using enum Chart::Unit;
using enum Chart::Mark;

std::string kind_of_case(const CaseResult& one) {
  return fmt::format("{} {}{}", one.op, one.dtype, pass_ending(one.pass));
}

/// The ceilings depend on a case's working set, so each type gets the highest that were measured.
void add_ceilings(const CompareResult& result, Chart& chart) {
  std::map<std::string, Roofline> roofs;
  double least = HUGE_VAL;
  double most = 0;
  for (const CaseResult& one : result.cases) {
    if (!one.roofline || one.flops == 0) continue;
    Roofline& roof = roofs[one.dtype];
    roof = {std::max(roof.tflops, one.roofline->tflops),
            std::max(roof.bandwidth_gbs, one.roofline->bandwidth_gbs)};
    least = std::min(least, one.flops / one.bytes);
    most = std::max(most, one.flops / one.bytes);
  }
  for (const auto& [dtype, roof] : roofs) {
    const double ridge = 1000 * roof.tflops / roof.bandwidth_gbs;
    const double left = std::min(least, ridge) / 3;
    const std::string label = fmt::format("{} GB/s, {} TFLOP/s", format_figure(roof.bandwidth_gbs),
                                          format_figure(roof.tflops));
    chart.series.push_back({dtype + " roof",
                            kGuide,
                            {{left, roof.tflops * left / ridge, label},
                             {ridge, roof.tflops, label},
                             {std::max(most, ridge) * 3, roof.tflops, label}}});
  }
  if (!roofs.empty()) chart.caption = "The roof is the highest that was measured for these cases.";
}

}  // namespace

Chart::Row speedup_row(std::string label, const Speedup& speedup, std::string group) {
  return {std::move(label),
          {speedup.estimate},
          fmt::format("{}, {}", format_ratio(speedup.estimate), name_of(speedup.verdict)),
          style_of(speedup.verdict),
          {{speedup.low, speedup.high}},
          std::move(group)};
}

Chart speedup_chart(const CompareResult& result) {
  Chart chart{.title = "Speed-up over the baseline",
              .caption = "Whiskers are the intervals that the verdicts rest on.",
              .x = {"speed-up", kRatio, true}};
  const auto group_of = [](const std::string& title, const std::optional<std::string>& baseline) {
    return fmt::format("{}, against {}", title, baseline.value_or(""));
  };
  for (const SuiteTotal& total : result.totals) {
    for (const SuiteTotal::Entry& one : total.entries) {
      if (!one.speedup || one.impl == total.baseline) continue;
      chart.rows.push_back(
          speedup_row(one.impl, *one.speedup, group_of(total_title(total), total.baseline)));
    }
  }
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult* entry : one.by_rank()) {
      if (!entry->speedup || entry->impl == one.baseline) continue;
      chart.rows.push_back(
          speedup_row(entry->impl, *entry->speedup, group_of(one.title(), one.baseline)));
    }
  }
  return chart;
}

Chart time_chart(const CompareResult& result) {
  Chart chart{.title = "Time per call",
              .caption = "The median; whiskers hold the middle half of the samples.",
              .x = {"time", kSeconds}};
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      if (!entry.timing) continue;
      const Timing& time = *entry.timing;
      chart.rows.push_back({entry.impl,
                            {time.median.count()},
                            format_time(time.median),
                            Style::kPlain,
                            {{time.p25.count(), time.p75.count()}},
                            one.title()});
    }
  }
  return chart;
}

std::vector<Chart> scaling_charts(const CompareResult& result) {
  std::map<std::string, Chart> charts;
  for (const CaseResult& one : result.cases) {
    Chart& chart = charts[kind_of_case(one)];
    chart.kind = Chart::Kind::kLine;
    chart.title = "Time against size: " + kind_of_case(one);
    chart.caption = "The median; whiskers hold the middle half of the samples.";
    chart.x = {one.flops > 0 ? "flops per call" : "bytes per call", kNumber, true};
    chart.y = {"time", kSeconds, true};
    for (const ImplementationResult& entry : one.results) {
      if (!entry.timing) continue;
      const Timing& time = *entry.timing;
      chart.series_called(entry.impl, kLine)
          .points.push_back({one.flops > 0 ? one.flops : one.bytes,
                             time.median.count(),
                             one.shape,
                             {{time.p25.count(), time.p75.count()}}});
    }
  }
  std::vector<Chart> list;
  for (auto& [kind, chart] : charts) {
    for (Chart::Series& series : chart.series)
      std::ranges::sort(series.points, {}, &Chart::Point::x);
    list.push_back(std::move(chart));
  }
  return list;
}

Chart roofline_chart(const CompareResult& result) {
  const bool knows_flops =
      std::ranges::any_of(result.cases, [](const CaseResult& one) { return one.flops > 0; });
  Chart chart{.kind = Chart::Kind::kScatter,
              .title = knows_flops ? "Roofline" : "Bandwidth against size",
              .x = {knows_flops ? "flops per byte" : "bytes per call", kNumber, true},
              .y = {knows_flops ? "TFLOP/s" : "GB/s", kNumber, true}};
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      if (!entry.throughput) continue;
      chart.series_called(entry.impl, kPoints)
          .points.push_back(
              {knows_flops ? one.flops / one.bytes : one.bytes,
               knows_flops ? entry.throughput->tflops : entry.throughput->bandwidth_gbs,
               one.title()});
    }
  }
  add_ceilings(result, chart);
  return chart;
}

Chart distribution_chart(const CaseResult& result) {
  Chart chart{.kind = Chart::Kind::kDots,
              .title = "The samples",
              .caption = "Each dot is a twentieth of them; the box holds the middle half.",
              .x = {"time per call", kSeconds, true}};
  for (const ImplementationResult* entry : result.by_rank()) {
    if (!entry->timing) continue;
    const Timing& time = *entry->timing;
    Chart::Row& row =
        chart.rows.emplace_back(Chart::Row{.label = entry->impl,
                                           .text = count_text(time.samples, "sample"),
                                           .range = {{time.p25.count(), time.p75.count()}}});
    for (const Seconds quantile : time.quantiles) row.values.push_back(quantile.count());
  }
  return chart;
}

Chart leaderboard_chart(const Contest& contest) {
  Chart chart{.title = "Speed-up over the baseline",
              .caption = "Only the finalists met in a full race.",
              .x = {"speed-up", kRatio, true}};
  for (const Candidate* one : contest.leaderboard()) {
    chart.rows.push_back({one->name(),
                          {one->speedup()},
                          format_ratio(one->speedup()) + (one->is_finalist ? " finalist" : ""),
                          one->is_finalist ? Style::kPlain : Style::kDim});
  }
  return chart;
}

}  // namespace opgauge
