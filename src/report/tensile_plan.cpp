#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "report/projection_parts.h"
#include "report/tensile_parts.h"

namespace opgauge {
namespace {

constexpr size_t kMostRows = 20;

std::string large_count(double count, std::string_view noun) {
  return count < 1e15 ? count_text(static_cast<int64_t>(count), noun)
                      : fmt::format("{:.2g} {}s", count, noun);
}

std::string rest_note(size_t count, std::string_view noun) {
  if (count <= kMostRows) return "";
  return fmt::format(
      "And {}; --format json lists all.",
      count_text(static_cast<int64_t>(count - kMostRows), fmt::format("more {}", noun)));
}

Section summary_section(const TuningPlan& plan) {
  const TuningPlan::Totals& totals = plan.totals;
  return {.heading = fmt::format("{} for {} with {} CUs: {} in {} for {}.",
                                 count_text(std::ssize(plan.sizes), "size"), plan.architecture,
                                 plan.compute_units, large_count(totals.kernels, "kernel"),
                                 count_text(std::ssize(plan.configs), "file"), plan.target),
          .note = fmt::format(
              "{} {}, {} fewer than the unpruned list's {}, and needs up to {} of device memory.",
              plan.is_genetic ? "The genetic search picks from" : "The run makes",
              large_count(totals.timings, "timing"), share_text(std::min(totals.saving(), 0.999)),
              large_count(totals.unpruned_timings, ""), format_bytes(totals.memory_bytes))};
}

Section sizes_section(const TuningPlan& plan) {
  constexpr size_t kTilesShown = 4;
  Grid grid{{{"M, N, batch, K"}}};
  if (plan.is_from_logs) add_number_columns(grid, "calls time");
  grid.columns.insert(grid.columns.end(), {{"file"}, {"best tiles"}});
  for (const TuningPlan::Size& size : plan.sizes) {
    if (grid.rows.size() == kMostRows) break;
    std::vector<std::string> tiles;
    for (const TuningPlan::Candidate& candidate : size.candidates) {
      if (tiles.size() < kTilesShown) tiles.push_back(label_of(candidate.kernel.mi.tile()));
    }
    if (size.candidates.size() > kTilesShown) {
      tiles.push_back(fmt::format("+{}", size.candidates.size() - kTilesShown));
    }
    std::vector<Grid::Cell>& row = grid.rows.emplace_back(1, Grid::Cell{label_of(size.size)});
    if (plan.is_from_logs)
      row.insert(row.end(), {{count_text(size.calls, "")}, {share_text(size.share)}});
    row.insert(row.end(), {{plan.configs[size.config].name}, {join(tiles, " ")}});
  }
  return {.grid = grid, .note = rest_note(plan.sizes.size(), "size")};
}

Section configs_section(const TuningPlan& plan) {
  Grid grid{
      {{"file"}, {"sizes", true}, {"MIs", true}, {"kernels", true}, {"memory", true}, {"problem"}}};
  for (const TuningPlan::Config& config : plan.configs) {
    if (grid.rows.size() == kMostRows) break;
    grid.rows.push_back({{config.name},
                         {count_text(config.sizes, "")},
                         {count_text(config.matrix_instructions, "")},
                         {count_text(config.kernels, "")},
                         {format_bytes(config.memory_bytes)},
                         {plan.problem_types[config.problem_type].name}});
  }
  return {.grid = grid, .note = rest_note(plan.configs.size(), "file")};
}

Section runs_section(const TuningPlan& plan) {
  const auto done = std::ranges::count(plan.runs, true, &TuningPlan::Run::succeeded);
  Section section{
      fmt::format("Tensile finished {} of {}.", done, count_text(std::ssize(plan.runs), "file")),
      {{{"file"}, {"node"}, {"status"}, {"see"}}},
      "opgauge tensile results reads the logic files."};
  for (const TuningPlan::Run& run : plan.runs) {
    section.grid.rows.push_back(
        {{run.config},
         {run.node},
         {run.succeeded ? "ok" : "failed", run.succeeded ? Style::kGood : Style::kBad},
         {run.succeeded && !run.logic_files.empty() ? run.logic_files[0] : run.log}});
  }
  return section;
}

std::string removals_note(const std::vector<TuningPlan::Removal>& removals, std::string_view what) {
  std::vector<std::string> parts;
  parts.reserve(removals.size());
  for (const TuningPlan::Removal& removal : removals) {
    parts.push_back(
        fmt::format("{} by {}{}", count_text(removal.count, ""), removal.cause,
                    removal.best ? " (the best is " + label_of(*removal.best) + ")" : ""));
  }
  return parts.empty() ? "" : fmt::format("{} removed: {}.", what, join_with_and(parts));
}

Section explanation_section(const TuningPlan& plan, const TuningPlan::Size& size) {
  Grid grid{{{"tile"},
             {"matrix instruction"},
             {"DepthU", true},
             {"split"},
             {"tiles per CU", true},
             {"granularity", true},
             {"modelled", true},
             {"score", true}}};
  for (const TuningPlan::Candidate& one : size.candidates) {
    grid.rows.push_back({{label_of(one.kernel.mi.tile())},
                         {label_of(one.kernel.mi)},
                         {std::to_string(one.kernel.depth_u)},
                         {splits_of(one.kernel)},
                         {format_figure(one.tiles_per_cu)},
                         {fmt::format("{:.3f}", one.granularity)},
                         {duration_text(one.modelled_us * 1000)},
                         {fmt::format("{:.2f}", one.score)}});
  }
  return {fmt::format("{} of {}", label_of(size.size), plan.problem_types[size.problem_type].name),
          grid, removals_note(size.removed_tiles, "Tiles")};
}

}  // namespace

std::vector<Section> sections_of(const TuningPlan& plan) {
  std::vector<Section> sections{summary_section(plan), sizes_section(plan), configs_section(plan)};
  if (plan.is_explained) {
    for (const TuningPlan::ProblemType& type : plan.problem_types) {
      sections.push_back(
          {.heading = fmt::format("{} can use {}, with {}.", type.name,
                                  count_text(type.matrix_instructions, "matrix instruction"),
                                  count_text(type.tiles, "tile")),
           .note = removals_note(type.removed_instructions, "Others")});
    }
    for (const TuningPlan::Size& size : plan.sizes)
      sections.push_back(explanation_section(plan, size));
  }
  if (plan.projection) sections.push_back({.note = projection_answer(*plan.projection)});
  if (!plan.runs.empty()) {
    sections.push_back(runs_section(plan));
    return sections;
  }
  sections.push_back(
      {.note =
           plan.files.empty()
               ? "Nothing was written; --output-dir FOLDER writes the files and their run scripts."
               : fmt::format(
                     "Wrote {} to {}. On the GPU's machine, set TENSILE_DIR and start run_all.sh.",
                     count_text(std::ssize(plan.files), "file"), plan.folder)});
  return sections;
}

Grid spreadsheet_of(const TuningPlan& plan) {
  Grid grid{{{"problem_type"}, {"config"}}};
  add_number_columns(grid, kSizeTitles);
  add_number_columns(grid, kKernelTitles);
  add_number_columns(grid, "calls rank tiles_per_cu granularity modelled_us score");
  if (plan.is_explained) add_number_columns(grid, join(plan.term_names, " "));
  for (const TuningPlan::Size& size : plan.sizes) {
    int rank = 0;
    for (const TuningPlan::Candidate& one : size.candidates) {
      std::vector<Grid::Cell>& row = grid.rows.emplace_back();
      row = {{plan.problem_types[size.problem_type].name}, {plan.configs[size.config].name}};
      add_cells(row, size.size);
      add_cells(row, one.kernel.mi.tile(), one.kernel);
      row.insert(row.end(), {{std::to_string(size.calls)}, {std::to_string(++rank)}});
      for (const double figure : {one.tiles_per_cu, one.granularity, one.modelled_us, one.score}) {
        row.push_back({fmt::format("{:.5g}", figure)});
      }
      for (const float term : one.terms) row.push_back({fmt::format("{:.4g}", term)});
    }
  }
  return grid;
}

}  // namespace opgauge
