#include "model/diff.h"

#include <fmt/core.h>

#include "base/text.h"
#include "report/analysis_parts.h"
#include "report/diff_parts.h"
#include "report/renderers.h"

namespace opgauge {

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
