#include <fmt/core.h>

#include "report/analysis_parts.h"
#include "report/renderers.h"

namespace opgauge {

std::string render_text(const ExportPlan& plan, bool colour) {
  std::string text = caveat_lines(plan.caveats, 3, true, colour);
  for (const ExportPlan::Part& part : plan.parts) {
    Grid grid{{{"level", true}, {"calculator"}, {"runs"}, {"what it gives, or why not"}}};
    for (const ExportPlan::Step& step : part.steps) {
      const bool runs = step.reason_to_skip.empty();
      const Style style = runs ? Style::kPlain : Style::kDim;
      grid.rows.push_back({{std::to_string(step.level), style},
                           {step.calculator, style},
                           {runs ? "yes" : "no", runs ? Style::kGood : style},
                           {runs ? step.gives : step.reason_to_skip, style}});
    }
    text += (text.empty() ? "" : "\n") +
            styled(fmt::format("{}: {}", part.folder, part.chip), Style::kBold, colour) + "\n" +
            grid.aligned(colour);
  }
  return text;
}

}  // namespace opgauge
