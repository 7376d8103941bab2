#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/wording.h"
#include "report/answer.h"
#include "report/compare_parts.h"
#include "report/contest_parts.h"
#include "report/page/compare_charts.h"
#include "report/page/pages.h"

namespace opgauge {
namespace {

constexpr size_t kMostOpenCases = 6;

Page::Facts figures_of(const CompareResult& result) {
  std::set<std::string> all;
  std::set<std::string> faulty;
  int64_t calls = 0;
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      if (entry.status != Status::kUnsupported) all.insert(entry.impl);
      if (is_fault(entry.status)) faulty.insert(entry.impl);
      calls += entry.timing ? entry.timing->calls : 0;
    }
  }
  return {
      {"cases", count_text(std::ssize(result.cases), "")},
      {"implementations right", fmt::format("{} of {}", all.size() - faulty.size(), all.size())},
      {"timed calls", count_text(calls, "")},
      {"threads", std::to_string(result.environment.threads)}};
}

void add_message(const ImplementationResult& one, Page& page) {
  page.note(one.message, is_fault(one.status) ? Style::kBad : Style::kDim, one.impl);
}

void add_contest(const Contest& contest, Page& page) {
  page.heading("Candidates");
  page.chart(leaderboard_chart(contest));
  page.table(leaderboard_grid(contest));
  const std::vector<ImplementationResult> rejected = rejections(contest);
  if (rejected.empty()) return;
  page.begin_fold("Rejected", count_text(std::ssize(rejected), "candidate"), false);
  for (const ImplementationResult& one : rejected) add_message(one, page);
  page.end_fold();
}

void add_overview(const CompareResult& result, Page& page) {
  const Chart times = time_chart(result);
  if (times.is_empty()) return;
  page.heading("Speed");
  const Chart speedups = speedup_chart(result);
  page.chart(speedups.is_empty() ? times : speedups);
  for (const Chart& chart : scaling_charts(result)) {
    if (std::ranges::any_of(chart.series, [](const auto& one) { return one.points.size() > 1; })) {
      page.chart(chart);
    } else {
      page.spare_chart(chart);
    }
  }
  page.chart(roofline_chart(result));
}

void add_case(const CaseResult& one, const CompareResult& result, Page& page) {
  page.begin_fold(case_title(one), answer(one, result.metric),
                  result.cases.size() <= kMostOpenCases || one.has_fault());
  page.table(results_grid(one, result.metric));
  for (const ImplementationResult& entry : one.results) add_message(entry, page);
  for (const std::string& note : case_notes(one)) page.caveat(note);
  page.table(kernels_grid(one));
  page.chart(distribution_chart(one));
  page.end_fold();
}

}  // namespace

Page page_of(const CompareResult& result) {
  Page page("compare", subject_text(operators_text(result), result.environment), answer(result));
  for (const std::string& caveat : caveats(result)) page.caveat(caveat);
  if (result.error) page.note(*result.error, Style::kBad);
  if (result.contest) {
    add_contest(*result.contest, page);
  } else {
    page.figures(figures_of(result));
  }
  add_projection(result.projection, page);
  add_overview(result, page);
  if (!result.totals.empty()) page.heading("Totals");
  for (const SuiteTotal& total : result.totals) {
    page.note(total_title(total), Style::kBold);
    page.table(total_grid(total));
  }
  if (!result.cases.empty()) page.heading("Cases");
  for (const CaseResult& one : result.cases) add_case(one, result, page);
  page.provenance(provenance(result));
  return page;
}

}  // namespace opgauge
