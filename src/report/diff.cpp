#include "model/diff.h"

#include <fmt/core.h>

#include <cmath>

#include "base/text.h"
#include "base/wording.h"
#include "report/analysis_parts.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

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
    const bool is_clear = change.verdict != "same" && change.verdict != "unclear";
    const Style style = !is_clear                 ? Style::kDim
                        : change.difference() > 0 ? Style::kBad
                                                  : Style::kGood;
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

}  // namespace

std::string render_text(const Diff& diff, bool colour) {
  std::string text =
      wrapped("", answer(diff) + " Matched by " + diff.matched_by + ".", Style::kBold, colour) +
      caveat_lines(diff.caveats, 2, true, colour);
  for (const Grid& grid : grids_of(diff, 10)) text += "\n" + grid.aligned(colour);
  if (!diff.slowdown_allowed) return text;
  return text + "\n" +
         wrapped("", gate_text(diff), diff.gate_failures.empty() ? Style::kGood : Style::kBad,
                 colour);
}

std::string render_markdown(const Diff& diff, bool /*colour*/) {
  std::string text = markdown_text(trim(answer(diff) + " " + gate_text(diff))) + "\n";
  for (const Caveat& caveat : diff.caveats)
    text += "\n> " + markdown_text(caveat_text(caveat, 2, true)) + "\n";
  for (const Grid& grid : grids_of(diff, 25)) text += "\n" + grid.markdown();
  return text;
}

std::string render_csv(const Diff& diff, bool /*colour*/) {
  Grid grid{{{"name"},
             {"shapes"},
             {"verdict"},
             {"before_count", true},
             {"after_count", true},
             {"before_us", true},
             {"after_us", true}}};
  for (const Change& change : diff.shapes.empty() ? diff.operators : diff.shapes) {
    grid.rows.push_back({{change.name},
                         {change.shapes},
                         {change.verdict},
                         {fmt::format("{}", change.before.count)},
                         {fmt::format("{}", change.after.count)},
                         {fmt::format("{:.3f}", change.before.time / 1000)},
                         {fmt::format("{:.3f}", change.after.time / 1000)}});
  }
  return grid.csv();
}

std::string render_left_out(const Diff& diff) {
  return caveat_lines(diff.caveats, 2, true, false) +
         (diff.slowdown_allowed ? wrapped("", gate_text(diff), Style::kPlain, false) : "");
}

}  // namespace opgauge
