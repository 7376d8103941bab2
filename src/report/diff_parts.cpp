#include "report/diff_parts.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "base/wording.h"

namespace opgauge {
namespace {

Grid changes_grid(const std::vector<Change>& changes, const char* title, size_t most) {
  Grid grid{{{title}, {"calls", true}, {"before", true}, {"after", true}, {"change", true}, {""}}};
  for (const Change& change : changes) {
    if (grid.rows.size() == most) break;
    const auto count = [](double calls) {
      return calls == std::floor(calls) ? fmt::format("{:.0f}", calls) : format_figure(calls);
    };
    const std::string calls =
        change.before.count == change.after.count
            ? change.before.count > 0 ? count(change.before.count) : ""
            : fmt::format("{} to {}", count(change.before.count), count(change.after.count));
    const Style style = style_of(change);
    grid.rows.push_back(
        {{clipped(change.shapes.empty() ? change.label : change.label + " " + change.shapes, 48)},
         {calls},
         {duration_text(change.before.time)},
         {duration_text(change.after.time)},
         {signed_time(change.difference()), style},
         {change.verdict, style}});
  }
  return grid;
}

}  // namespace

Style style_of(const Change& change) {
  if (change.verdict == "same" || change.verdict == "unclear") return Style::kDim;
  return change.difference() > 0 ? Style::kBad : Style::kGood;
}

std::string signed_time(double time) {
  return (time < 0 ? "-" : "+") + duration_text(std::abs(time));
}

std::string answer(const Diff& diff) {
  const Change& total = diff.total;
  std::string times =
      fmt::format("from {} to {}{}", duration_text(total.before.time),
                  duration_text(total.after.time), diff.scale.empty() ? "" : " " + diff.scale);
  if (std::abs(total.after.count - total.before.count) > 0.01 * total.before.count) {
    times +=
        fmt::format(", in {:.0f} calls instead of {:.0f}", total.after.count, total.before.count);
  }
  if (total.before.time == 0 || total.difference() == 0)
    return fmt::format("The executions went {}.", times);
  return fmt::format("The executions take {} {} time, {}{}.",
                     share_text(std::abs(total.difference()) / total.before.time),
                     total.difference() > 0 ? "more" : "less", times,
                     total.verdict == "unclear" ? ", which is within their calls' spread" : "");
}

std::vector<Grid> grids_of(const Diff& diff, size_t most) {
  std::vector<Grid> grids{changes_grid(diff.parts, "timeline", most),
                          changes_grid(diff.operators, "operator", most),
                          changes_grid(diff.shapes, "operator and shapes", most)};
  std::erase_if(grids, [](const Grid& grid) { return grid.rows.empty(); });
  return grids;
}

std::string gate_text(const Diff& diff) {
  if (!diff.slowdown_allowed) return "";
  const std::string limit = fmt::format("{:g}%", 100 * *diff.slowdown_allowed);
  if (diff.gate_failures.empty()) return fmt::format("The gate of {} holds.", limit);
  return fmt::format("The gate of {} trips: {}.", limit, join_with_and(diff.gate_failures));
}

}  // namespace opgauge
