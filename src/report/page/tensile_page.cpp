#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "report/numbers.h"
#include "report/page/pages.h"
#include "report/tensile_parts.h"

namespace opgauge {
namespace {

using enum Chart::Unit;

void add_charts(const TuningPlan& plan, Page& page) {
  page.figures({{"sizes", count_text(std::ssize(plan.sizes), "")},
                {"files", count_text(std::ssize(plan.configs), "")},
                {"timings saved", share_text(std::min(plan.totals.saving(), 0.999))}});
  Chart kernels{.title = "Kernels in each file", .x = {"kernels"}};
  for (const TuningPlan::Config& config : plan.configs) {
    kernels.rows.push_back(
        {config.name, {static_cast<double>(config.kernels)}, count_text(config.kernels, "")});
  }
  page.chart(kernels);
  Chart tiles{.kind = Chart::Kind::kScatter,
              .title = "The first tile for each size",
              .x = {"M × N × batch", kNumber, true},
              .y = {"the tile's area", kNumber, true}};
  for (const TuningPlan::Size& one : plan.sizes) {
    if (one.candidates.empty()) continue;
    const MacroTile tile = one.candidates[0].kernel.mi.tile();
    tiles.series_called(plan.problem_types[one.problem_type].name, Chart::Mark::kPoints)
        .points.push_back({static_cast<double>(one.size.m) * static_cast<double>(one.size.n) *
                               static_cast<double>(one.size.batch),
                           static_cast<double>(tile.area()),
                           label_of(one.size) + ": " + label_of(tile)});
  }
  page.chart(tiles);
}

void add_charts(const TuningResults& results, Page& page) {
  constexpr int kMostTiles = 16;
  Chart speedups{.title = "Speed-up by the files' own figures", .x = {"speed-up", kRatio, true}};
  for (const auto& change : results.comparison.value_or(TuningResults::Comparison()).shared) {
    if (!change.speedup) continue;
    speedups.rows.push_back(
        {label_of(change.before.size), {*change.speedup}, format_ratio(*change.speedup)});
  }
  page.chart(speedups);
  Chart recall{.kind = Chart::Kind::kLine,
               .title = "How often our first tiles hold the winner",
               .x = {"tiles"},
               .y = {"share of the sizes", kShare}};
  for (const TuningResults::Library& library : results.libraries) {
    Chart::Series& series =
        recall.series.emplace_back(Chart::Series{library.path, Chart::Mark::kLine});
    for (int tiles = 1; tiles <= kMostTiles; ++tiles) {
      series.points.push_back(
          {static_cast<double>(tiles), static_cast<double>(library.ranked_within(tiles)) /
                                           static_cast<double>(library.winners.size())});
    }
  }
  page.chart(recall);
}

void add_charts(const KernelVerdicts& verdicts, Page& page) {
  Chart chart{.kind = Chart::Kind::kScatter,
              .title = "What each kernel needs",
              .x = {"LDS bytes", kNumber, true},
              .y = {"registers", kNumber, true}};
  for (const KernelVerdicts::Row& row : verdicts.rows) {
    chart.series_called(row.fault.empty() ? "fits" : "does not fit", Chart::Mark::kPoints)
        .points.push_back({static_cast<double>(row.lds_bytes), static_cast<double>(row.registers),
                           fmt::format("line {} {}", row.line, row.fault)});
  }
  page.chart(chart);
}

}  // namespace

Page page_of(const TensileResult& result) {
  constexpr std::array kSubjects{"A tuning run", "The winners of tuning runs",
                                 "A check of kernels"};
  constexpr size_t kMostOpen = 4;
  std::vector<Section> sections = sections_in(result);
  if (sections.empty()) sections.emplace_back();
  const auto* results = std::get_if<TuningResults>(&result);
  if (results != nullptr && results->comparison) std::ranges::rotate(sections, sections.end() - 1);
  Page page("tensile", kSubjects[result.index()], std::exchange(sections[0].heading, ""));
  for (const std::string& warning : warnings_in(result)) page.caveat(warning);
  page.note(std::exchange(sections[0].note, ""));
  std::visit([&](const auto& one) { add_charts(one, page); }, result);
  for (const Section& section : sections) {
    if (!section.heading.empty())
      page.begin_fold(section.heading, "", sections.size() <= kMostOpen);
    page.table(section.grid);
    page.note(section.note);
    if (!section.heading.empty()) page.end_fold();
  }
  return page;
}

}  // namespace opgauge
