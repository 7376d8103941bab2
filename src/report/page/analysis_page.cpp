#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "report/analysis_parts.h"
#include "report/page/pages.h"

namespace opgauge {
namespace {

using enum Chart::Unit;

double seconds(int64_t nanoseconds) { return static_cast<double>(nanoseconds) / 1e9; }

const std::vector<OperatorTotal>& main_operators(const Analysis& analysis) {
  return analysis.executions > 0 ? analysis.operators : analysis.host_operators;
}

std::string answer(const Analysis& analysis) {
  if (analysis.devices.empty()) return "The profile has no executions.";
  if (analysis.findings.empty()) return why_no_findings(analysis);
  const Finding& first = analysis.findings.front();
  const std::string gain = gain_text(analysis, first);
  return first.title + (gain.empty() ? "." : ": up to " + gain + " to recover.");
}

Page::Facts figures_of(const Analysis& analysis) {
  Page::Facts facts;
  if (const auto& parts = analysis.breakdown) {
    facts = {{analysis.devices.size() > 1 ? "span, all devices together" : "span",
              duration_text(parts->span)},
             {"compute", share_of(parts->compute, parts->span)},
             {"idle", share_of(parts->idle, parts->span)}};
    if (parts->communication_exposed > 0)
      facts.emplace_back("exposed communication",
                         share_of(parts->communication_exposed, parts->span));
  } else {
    facts.emplace_back("time in executions", duration_text(analysis.total));
  }
  facts.emplace_back("findings", std::to_string(analysis.findings.size()));
  return facts;
}

Chart breakdown_chart(const Analysis& analysis) {
  Chart chart{.kind = Chart::Kind::kStack,
              .title = "Each device's span",
              .caption = "Communication and copies count only where nothing computes beside them.",
              .x = {"time", kSeconds},
              .parts = {"compute", "communication", "copies", "idle"}};
  for (const DeviceSummary& device : analysis.devices) {
    if (!device.breakdown) continue;
    const Breakdown& parts = *device.breakdown;
    chart.rows.push_back(
        {device.label,
         {seconds(parts.compute), seconds(parts.communication_exposed), seconds(parts.copies),
          seconds(parts.idle)},
         duration_text(parts.span) + (device.straggling.empty() ? "" : " straggler")});
  }
  return chart;
}

std::pair<Chart, Chart> operator_charts(const Analysis& analysis) {
  constexpr size_t kMostBars = 12;
  Chart bars{.title = "The heaviest operators", .x = {"time", kSeconds}};
  Chart sums{.kind = Chart::Kind::kLine,
             .title = "How few operators take the time",
             .x = {"operators, the heaviest first"},
             .y = {"share of the time", kShare}};
  int64_t all = 0;
  for (const OperatorTotal& one : main_operators(analysis)) all += one.total;
  double sum = 0;
  for (const OperatorTotal& one : main_operators(analysis)) {
    sum += seconds(one.total) / seconds(all);
    auto& points = sums.series_called("together", Chart::Mark::kLine).points;
    points.push_back({static_cast<double>(points.size() + 1), sum, clipped(one.label, 80)});
    if (bars.rows.size() == kMostBars) continue;
    bars.rows.push_back({clipped(one.label, 120),
                         {seconds(one.total)},
                         fmt::format("{}, {}{}", duration_text(one.total), share_of(one.total, all),
                                     one.is_suspect ? " suspect" : ""),
                         one.is_suspect ? Style::kCaution : Style::kPlain});
  }
  return {bars, sums};
}

std::pair<Chart, Chart> roofline_charts(const Analysis& analysis) {
  constexpr size_t kMostShapes = 300;
  Chart rates{.kind = Chart::Kind::kScatter,
              .title = "Throughput against intensity",
              .caption = "A point for each operator and shape whose work is known.",
              .x = {"flops per byte", kNumber, true},
              .y = {"TFLOP/s", kNumber, true}};
  Chart shares{.kind = Chart::Kind::kScatter,
               .title = "Distance from the roof",
               .caption = "What lies low and to the right has the most to gain.",
               .x = {"time in all calls", kSeconds, true},
               .y = {"share of the roof", kShare}};
  for (size_t i = 0; i < std::min(analysis.shapes.size(), kMostShapes); ++i) {
    const ShapeTotal& shape = analysis.shapes[i];
    const std::string label = clipped(shape.of.label, 60) + " " + clipped(shape.shapes, 60);
    if (!shape.roofline_share) continue;
    shares.series_called(shape.of.kind, Chart::Mark::kPoints)
        .points.push_back({seconds(shape.of.total), *shape.roofline_share, label});
    Chart::Series& same_kind = rates.series_called(shape.of.kind, Chart::Mark::kPoints);
    if (shape.tflops && shape.bandwidth_gbs)
      same_kind.points.push_back(
          {1000 * *shape.tflops / *shape.bandwidth_gbs, *shape.tflops, label});
  }
  return {rates, shares};
}

void add_finding(const Analysis& analysis, const Finding& finding, Page& page) {
  page.begin_fold(finding.title, gain_text(analysis, finding),
                  &finding == analysis.findings.data());
  page.note(finding.advice, Style::kGood, "Next");
  page.note(finding.command, Style::kPlain, "Run");
  if (!finding.qualifications.empty())
    page.caveat("But " + join_with_and(finding.qualifications) + ".");
  Grid grid{{{"operator"}, {"calls", true}, {"time", true}, {"to recover", true}, {"evidence"}}};
  for (const Finding::Operator& one : finding.operators) {
    grid.rows.push_back({{clipped(one.of.label, 70)},
                         {count_text(one.of.count, "")},
                         {duration_text(one.of.total)},
                         {duration_text(one.recoverable), Style::kBold},
                         {evidence_of(one)}});
  }
  page.table(grid);
  const int64_t others = finding.operator_count - std::ssize(finding.operators);
  page.note(fmt::format("{}Rule {}. Estimate: {}.",
                        others > 0 ? "And " + count_text(others, "more operator") + ". " : "",
                        finding.rule, finding.estimate),
            Style::kDim);
  page.end_fold();
}

void add_timeline(const Analysis& analysis, Page& page) {
  if (!analysis.breakdown) return;
  page.heading("Timeline");
  if (analysis.tracks) return page.timeline(*analysis.tracks);
  page.note("This result was saved without one; analyze --timeline keeps it.", Style::kDim);
}

}  // namespace

void add_caveats(const std::vector<Caveat>& caveats, bool with_files, Page& page) {
  for (const Caveat& caveat : caveats)
    page.caveat(lead_of(caveat) + caveat_text(caveat, 3, with_files), style_of(caveat));
}

Page page_of(const Analysis& analysis) {
  constexpr size_t kMostRows = 200;
  Page page("analyze", headline(analysis), answer(analysis));
  add_caveats(analysis.caveats, analysis.source.files.size() > 1, page);
  if (analysis.devices.empty()) return page;
  for (const DeviceSummary& device : analysis.devices) {
    if (!device.straggling.empty())
      page.caveat(fmt::format("Straggler: {}; {}.", device.label, device.straggling));
  }
  page.figures(figures_of(analysis));
  page.chart(breakdown_chart(analysis));
  if (!analysis.findings.empty()) {
    page.heading("What to fix");
    page.note("By the time to recover. These are estimates, and they overlap.", Style::kDim);
  }
  for (const Finding& finding : analysis.findings) add_finding(analysis, finding, page);
  add_timeline(analysis, page);
  page.heading("Operators");
  const auto [bars, sums] = operator_charts(analysis);
  page.chart(bars);
  page.spare_chart(sums);
  const auto [rates, shares] = roofline_charts(analysis);
  page.chart(shares);
  page.chart(rates);
  page.heading("Tables");
  for (const auto& [title, grid] : all_grids(analysis, kMostRows)) {
    page.begin_fold(title, count_text(std::ssize(grid.rows), "row"), false);
    page.table(grid);
    page.end_fold();
  }
  return page;
}

}  // namespace opgauge
