#include "report/contest_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/named_row.h"
#include "report/numbers.h"

namespace opgauge {
namespace {

std::string winner_clause(const Contest& contest) {
  std::vector<std::string> names;
  double speedup = 0;
  for (const Candidate* one : contest.leaderboard()) {
    if (!one->rank || one->rank->place > 1) break;
    names.push_back(one->name());
    speedup = std::max(speedup, one->speedup());
  }
  if (names.empty()) return "";
  return fmt::format("{} {}, at {} the speed of {}. ", join_with_and(names),
                     names.size() == 1 ? "leads" : "tie for the lead", format_ratio(speedup),
                     join_with_and(contest.baselines));
}

NamedRow row_of(const Candidate& one) {
  const auto if_timed = [&](double value) {
    return one.scores.empty() ? std::nullopt : std::optional(value);
  };
  NamedRow row;
  row.text("impl", one.name());
  row.text("file", one.file);
  row.text("status", name_of(one.status));
  row.integer("rank", one.rank ? std::optional(one.rank->place) : std::nullopt);
  row.number("time_ms", if_timed(one.time().count() * 1e3));
  row.number("speedup", if_timed(one.speedup()));
  row.text("finalist", one.is_finalist ? "true" : "false");
  row.text("case", one.failed_case);
  row.text("message", one.message);
  row.number("took_s", one.took.count());
  return row;
}

}  // namespace

std::string contest_answer(const Contest& contest) {
  constexpr std::array kWords{"right", "wrong", "crashed", "timed out", "failed", "unsupported"};
  if (contest.candidates.empty()) return "No candidate was judged.";
  std::vector<std::string> counts;
  for (size_t i = 0; i < kWords.size(); ++i) {
    const auto count =
        std::ranges::count(contest.candidates, static_cast<Status>(i), &Candidate::status);
    if (count > 0 || i == 0) counts.push_back(fmt::format("{} {}", count, kWords[i]));
  }
  return fmt::format("{}Of {}: {}.", winner_clause(contest),
                     count_text(std::ssize(contest.candidates), "candidate"), join(counts, ", "));
}

Grid leaderboard_grid(const Contest& contest) {
  Grid timed{{{"rank"}, {"candidate"}, {"speed-up", true}, {"time", true}, {"measured in"}}};
  Grid checked{{{"candidate"}, {"verdict"}}};
  for (const Candidate* one : contest.leaderboard()) {
    if (!one->rank) {
      checked.rows.push_back({{one->name()}, {"right", Style::kGood}});
      continue;
    }
    timed.rows.push_back(
        {{fmt::format("{}{}", one->rank->place, one->rank->tied ? " tie" : "")},
         {one->name()},
         {format_ratio(one->speedup()), one->is_finalist ? Style::kBold : Style::kPlain},
         {format_time(one->time())},
         {one->is_finalist ? "the final" : "a short heat", Style::kDim}});
  }
  return timed.rows.empty() ? checked : timed;
}

std::vector<ImplementationResult> rejections(const Contest& contest) {
  std::vector<ImplementationResult> found;
  for (const Candidate& one : contest.candidates) {
    if (one.status == Status::kOk) continue;
    found.push_back(
        {one.name(), one.status,
         fmt::format("{} in {}: {}", name_of(one.status), one.failed_case, one.message)});
  }
  return found;
}

std::string contest_csv(const Contest& contest) {
  Grid grid{row_of({}).columns()};
  grid.rows.reserve(contest.candidates.size());
  for (const Candidate& one : contest.candidates) grid.rows.push_back(row_of(one).cells());
  return grid.csv();
}

}  // namespace opgauge
