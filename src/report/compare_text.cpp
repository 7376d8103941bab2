#include <fmt/core.h>

#include "base/text.h"
#include "report/answer.h"
#include "report/compare_parts.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

/// Later lines keep their spacing, so that a compiler's carets still point at the right place.
std::string message_block(const ImplementationResult& result, bool colour) {
  const Style style = is_fault(result.status) ? Style::kBad : Style::kDim;
  std::string text = "  " + styled(result.impl + ":", style, colour);
  std::string_view indent = " ";
  for (const std::string& line : lines_of(result.message)) {
    text += fmt::format("{}{}\n", indent,
                        styled(line, is_fault(result.status) ? Style::kPlain : style, colour));
    indent = "    ";
  }
  return text;
}

}  // namespace

std::string render_text(const CompareResult& result, bool colour) {
  std::string text = styled(answer(result), Style::kBold, colour) + "\n";
  for (const std::string& caveat : caveats(result)) {
    text += styled(caveat, Style::kCaution, colour) + "\n";
  }
  for (const CaseResult& one : result.cases) {
    text += "\n" + styled(case_title(one), Style::kBold, colour);
    if (result.cases.size() > 1) text += ": " + styled(answer(one), Style::kPlain, colour);
    text += "\n" + results_grid(one).aligned(colour);
    for (const ImplementationResult& entry : one.results) {
      if (!entry.message.empty()) text += message_block(entry, colour);
    }
  }
  text += "\n";
  for (const auto& [name, value] : provenance(result)) {
    text += styled(fmt::format("{:<9} {}", name, value), Style::kDim, colour) + "\n";
  }
  return text;
}

}  // namespace opgauge
