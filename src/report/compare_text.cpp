#include <fmt/core.h>

#include "base/text.h"
#include "report/answer.h"
#include "report/compare_parts.h"
#include "report/contest_parts.h"
#include "report/projection_parts.h"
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

std::string contest_block(const Contest& contest, bool colour) {
  const Grid board = leaderboard_grid(contest);
  std::string text = board.rows.empty() ? "" : "\n" + board.aligned(colour);
  const std::vector<ImplementationResult> rejected = rejections(contest);
  if (!rejected.empty()) text += "\n";
  for (const ImplementationResult& one : rejected) text += message_block(one, colour);
  return text;
}

}  // namespace

std::string render_text(const CompareResult& result, bool colour) {
  std::string text = styled(answer(result), Style::kBold, colour) + "\n";
  for (const std::string& caveat : caveats(result)) {
    text += styled(caveat, Style::kCaution, colour) + "\n";
  }
  if (result.contest) text += contest_block(*result.contest, colour);
  for (const CaseResult& one : result.cases) {
    text += "\n" + styled(case_title(one), Style::kBold, colour);
    if (result.cases.size() > 1)
      text += ": " + styled(answer(one, result.metric), Style::kPlain, colour);
    text += "\n" + results_grid(one, result.metric).aligned(colour);
    for (const ImplementationResult& entry : one.results) {
      if (!entry.message.empty()) text += message_block(entry, colour);
    }
    if (const Grid kernels = kernels_grid(one); !kernels.rows.empty())
      text += "\n" + kernels.aligned(colour);
    for (const std::string& note : case_notes(one))
      text += "  " + styled(note, Style::kCaution, colour) + "\n";
  }
  for (const SuiteTotal& total : result.totals) {
    text += "\n" + styled(total_title(total), Style::kBold, colour) + "\n" +
            total_grid(total).aligned(colour);
  }
  text += "\n";
  for (const auto& [name, value] : provenance(result)) {
    text += styled(fmt::format("{:<9} {}", name, value), Style::kDim, colour) + "\n";
  }
  return text + sections_text(sections_of(result.projection), colour);
}

std::string render_left_out(const CompareResult& result) {
  std::string text;
  for (const std::string& caveat : caveats(result)) text += caveat + "\n";
  for (const CaseResult& one : result.cases) {
    if (one.cache_age) text += styled(case_title(one), Style::kPlain, false) + "\n";
    for (const std::string& note : case_notes(one))
      text += styled(note, Style::kPlain, false) + "\n";
    for (const ImplementationResult& entry : one.results) {
      if (entry.throughput) continue;
      text += fmt::format("{}: left out ({})\n{}", styled(case_title(one), Style::kPlain, false),
                          name_of(entry.status), message_block(entry, false));
    }
  }
  return text;
}

}  // namespace opgauge
