#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/numbers.h"
#include "report/tensile_parts.h"

namespace opgauge {
namespace {

using Winner = TuningResults::Winner;

std::string kernel_label(const Winner& winner) {
  if (!winner.kernel) return label_of(winner.tile);
  return std::string(trim(fmt::format("{}x{} {}", label_of(winner.tile), winner.kernel->depth_u,
                                      splits_of(*winner.kernel))));
}

std::string speed_label(const Winner& winner) {
  return winner.gflops ? format_figure(*winner.gflops) : "";
}

Section library_section(const TuningResults::Library& library) {
  Grid grid{{{"M, N, batch, K"},
             {"winner"},
             {"matrix instruction"},
             {"GFLOPS", true},
             {"our rank", true},
             {""}}};
  for (const Winner& winner : library.winners) {
    grid.rows.push_back({{label_of(winner.size)},
                         {kernel_label(winner)},
                         {winner.kernel ? label_of(winner.kernel->mi) : ""},
                         {speed_label(winner)},
                         {winner.rank ? std::to_string(*winner.rank) : "none"},
                         {winner.unranked_because, Style::kCaution}});
  }
  const std::string gpu =
      library.architecture +
      (library.compute_units > 0 ? fmt::format(" with {} CUs", library.compute_units) : "");
  return {fmt::format("{}: {} on {}, {} and {}.", library.path, library.problem_type, gpu,
                      count_text(library.solutions, "solution"),
                      count_text(std::ssize(library.winners), "size")),
          grid,
          library.winners.empty()
              ? ""
              : fmt::format(
                    "The winner's tile is our first for {} of {}, in our first 6 for {}, and in "
                    "our first 16 for {}.",
                    library.ranked_within(1), library.winners.size(), library.ranked_within(6),
                    library.ranked_within(16))};
}

Section comparison_section(const TuningResults::Comparison& comparison) {
  Grid grid{{{"M, N, batch, K"},
             {"before"},
             {"after"},
             {"GFLOPS before", true},
             {"after", true},
             {"speed-up", true}}};
  for (const auto& [before, after, speedup] : comparison.shared) {
    const bool is_same = before.tile == after.tile && before.kernel == after.kernel;
    const double ratio = speedup.value_or(1);
    grid.rows.push_back({{label_of(before.size)},
                         {kernel_label(before)},
                         {is_same ? "the same" : kernel_label(after)},
                         {speed_label(before)},
                         {speed_label(after)},
                         {speedup ? format_ratio(ratio) : "", ratio > 1.01   ? Style::kGood
                                                              : ratio < 0.99 ? Style::kBad
                                                                             : Style::kPlain}});
  }
  return {fmt::format("The files share {}, with the same tile for {}. Only the first has {} more, "
                      "and only the second {}.",
                      count_text(std::ssize(comparison.shared), "size"), comparison.same_tile,
                      comparison.only_before, comparison.only_after),
          grid,
          comparison.speedup
              ? fmt::format("The geometric mean of the speed-ups is {}, by the files' own figures.",
                            format_ratio(*comparison.speedup))
              : "No shared size has a speed in both files."};
}

}  // namespace

std::vector<Section> sections_of(const TuningResults& results) {
  std::vector<Section> sections;
  sections.reserve(results.libraries.size() + 1);
  for (const auto& library : results.libraries) sections.push_back(library_section(library));
  if (results.comparison) sections.push_back(comparison_section(*results.comparison));
  return sections;
}

Grid spreadsheet_of(const TuningResults& results) {
  Grid grid{{{"file"}, {"problem_type"}}};
  add_number_columns(grid, kSizeTitles);
  add_number_columns(grid, kKernelTitles);
  add_number_columns(grid, "gflops rank");
  grid.columns.push_back({"unranked_because"});
  for (const TuningResults::Library& library : results.libraries) {
    for (const Winner& winner : library.winners) {
      std::vector<Grid::Cell>& row = grid.rows.emplace_back();
      row = {{library.path}, {library.problem_type}};
      add_cells(row, winner.size);
      add_cells(row, winner.tile, winner.kernel);
      row.insert(row.end(), {{winner.gflops ? fmt::format("{}", *winner.gflops) : ""},
                             {winner.rank ? std::to_string(*winner.rank) : ""},
                             {winner.unranked_because}});
    }
  }
  return grid;
}

std::vector<Section> sections_of(const KernelVerdicts& verdicts) {
  Grid grid{{{"line", true},
             {"type"},
             {"matrix instruction"},
             {"DepthU", true},
             {"LDS", true},
             {"registers", true},
             {"fault"},
             {"fits with"}}};
  for (const KernelVerdicts::Row& row : verdicts.rows) {
    grid.rows.push_back({{std::to_string(row.line)},
                         {row.problem_type},
                         {label_of(row.kernel.mi)},
                         {std::to_string(row.kernel.depth_u)},
                         {row.lds_bytes > 0 ? std::to_string(row.lds_bytes) : ""},
                         {row.registers > 0 ? std::to_string(row.registers) : ""},
                         {row.fault, row.is_writable ? Style::kCaution : Style::kBad},
                         {row.adjustments}});
  }
  return {
      {fmt::format("Of {}, {} fit as they are and {} more when adjusted.",
                   count_text(std::ssize(verdicts.rows), "kernel"),
                   std::ranges::count(verdicts.rows, "", &KernelVerdicts::Row::fault),
                   std::ranges::count_if(verdicts.rows,
                                         [](const auto& row) { return !row.adjustments.empty(); })),
       grid}};
}

Grid spreadsheet_of(const KernelVerdicts& verdicts) {
  Grid grid{{{"type"}, {"fault"}, {"adjustments"}}};
  add_number_columns(grid, kKernelTitles);
  add_number_columns(grid, "one_lds_buffer accepted writable lds_bytes registers line");
  for (const KernelVerdicts::Row& one : verdicts.rows) {
    std::vector<Grid::Cell>& row = grid.rows.emplace_back();
    row = {{one.problem_type}, {one.fault}, {one.adjustments}};
    add_cells(row, one.kernel.mi.tile(), one.kernel);
    for (const bool flag : {one.one_lds_buffer, one.is_accepted, one.is_writable})
      row.push_back({flag ? "1" : "0"});
    for (const int64_t number : {int64_t{one.lds_bytes}, int64_t{one.registers}, one.line}) {
      row.push_back({std::to_string(number)});
    }
  }
  return grid;
}

}  // namespace opgauge
