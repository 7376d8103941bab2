#include "report/projection_parts.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "base/text.h"
#include "report/numbers.h"

namespace opgauge {
namespace {

using Winner = Projection::Winner;

constexpr size_t kWidestName = 72;

Section uncovered_section(Projection projection) {
  constexpr size_t kMostRows = 10;
  for (const Projection::Row& row : projection.rows) {
    if (!row.obstacle.empty()) projection.leave_out(row, row.obstacle);
  }
  projection.sort_uncovered();
  const std::span<const Projection::Uncovered> all = projection.uncovered;
  if (all.empty()) return {};
  Section section{"Not covered",
                  {{{"operator"}, {"calls", true}, {"time", true}, {"share", true}, {"why"}}}};
  Seconds rest{0};
  for (const Projection::Uncovered& one : all) {
    if (section.grid.rows.size() == kMostRows) {
      rest += one.time;
      continue;
    }
    section.grid.rows.push_back({{clipped(one.name, kWidestName / 2)},
                                 {count_text(one.calls, "")},
                                 {format_time(one.time)},
                                 {share_text(projection.share_of(one.time))},
                                 {clipped(one.reason, kWidestName), Style::kDim}});
  }
  if (all.size() > kMostRows) {
    section.note = fmt::format("And {} more, with {}; --format json lists all.",
                               all.size() - kMostRows, share_text(projection.share_of(rest)));
  }
  return section;
}

void add_winner(const Projection::Row& row, std::vector<Grid::Cell>& cells) {
  if (!row.winner) return cells.push_back({"not timed", Style::kDim});
  const Winner& winner = *row.winner;
  const bool gains = winner.speedup != 1;
  cells.push_back({winner.impl + (winner.parameters.empty() || !gains ? "" : ", tuned"),
                   gains ? Style::kGood : Style::kPlain});
  if (!gains) return;
  cells.insert(cells.end(),
               {{format_ratio(winner.speedup)}, {format_time(row.saving()), Style::kBold}});
}

Section cases_section(const Projection& projection) {
  Section section{projection.is_plan ? "The profile's cases" : "The best for each shape",
                  {{{"case"}, {"calls", true}, {"in profile", true}, {"share", true}}}};
  if (!projection.is_plan)
    section.grid.columns.insert(section.grid.columns.end(),
                                {{"best"}, {"speed-up", true}, {"saves", true}});
  for (const Projection::Row& row : projection.rows) {
    if (!row.obstacle.empty()) continue;
    std::vector<Grid::Cell>& cells = section.grid.rows.emplace_back();
    cells = {{clipped(row.title(), kWidestName)},
             {count_text(row.calls, "")},
             {format_time(row.time)},
             {share_text(projection.share_of(row.time))}};
    if (!projection.is_plan) add_winner(row, cells);
  }
  section.note = projection_answer(projection);
  return section;
}

}  // namespace

std::string projection_answer(const Projection& projection) {
  const auto share = [&](Seconds time) { return share_text(projection.share_of(time)); };
  std::string coverage =
      fmt::format("The cases cover {} of the {} of compute in {}.", share(projection.covered()),
                  format_time(projection.total), projection.path);
  if (projection.is_plan) return coverage;
  std::vector<std::string> baselines;
  for (const Projection::Row& row : projection.rows) {
    if (row.winner && std::ranges::count(baselines, row.winner->baseline) == 0)
      baselines.push_back(row.winner->baseline);
  }
  if (baselines.empty()) return "Nothing was timed. " + coverage;
  if (projection.saving() == Seconds(0))
    return fmt::format("Nothing is shown to beat {}. {}", join(baselines, " or "), coverage);
  return fmt::format("Projected saving over {}: {}, or {} ({} to {}). {}", join_with_and(baselines),
                     format_time(projection.saving()), share(projection.saving()),
                     share(projection.saving(&Winner::low)),
                     share(projection.saving(&Winner::high)), coverage);
}

std::vector<Section> sections_of(const std::optional<Projection>& projection) {
  if (!projection) return {};
  std::vector<Section> sections{uncovered_section(*projection), cases_section(*projection)};
  std::erase_if(sections, [](const Section& one) { return one.heading.empty(); });
  return sections;
}

void add_spread(const Spread& spread, std::vector<std::pair<std::string, std::string>>& facts) {
  if (spread.mark)
    facts.emplace_back(
        "shard", fmt::format("{} of {}", spread.mark->shard.index + 1, spread.mark->shard.count));
  if (!spread.nodes.empty())
    facts.emplace_back("nodes", clipped(join(names_of(spread.nodes), ", "), 200));
}

}  // namespace opgauge
