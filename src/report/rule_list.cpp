#include <fmt/core.h>

#include "report/analysis_parts.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

Grid list_grid(const RuleList& list) {
  Grid grid{{{"kind"}, {"id"}, {"summary"}}};
  for (const RuleEntry& entry : list.entries)
    grid.rows.push_back({{entry.kind}, {entry.id}, {entry.summary}});
  return grid;
}

}  // namespace

std::string render_text(const RuleList& list, bool colour) {
  std::string text;
  std::string kind;
  for (const RuleEntry& entry : list.entries) {
    if (list.is_one) {
      text += wrapped("", fmt::format("{} ({}): {}", entry.id, entry.kind, entry.summary),
                      Style::kBold, colour);
      for (const auto& [key, value] : entry.details)
        text += wrapped(fmt::format("  {:<12} ", key + ":"), value, Style::kPlain, colour);
      continue;
    }
    if (entry.kind != kind)
      text += (text.empty() ? "" : "\n") + styled(entry.kind + "s", Style::kBold, colour) + "\n";
    kind = entry.kind;
    text += wrapped(fmt::format("  {:<{}} ", entry.id, kind == "condition" ? 37 : 25),
                    entry.summary, Style::kPlain, colour);
  }
  return text;
}

std::string render_markdown(const RuleList& list, bool /*colour*/) {
  return list_grid(list).markdown();
}

std::string render_csv(const RuleList& list, bool /*colour*/) { return list_grid(list).csv(); }

}  // namespace opgauge
