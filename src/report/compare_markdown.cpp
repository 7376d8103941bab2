#include <fmt/core.h>

#include "base/text.h"
#include "report/answer.h"
#include "report/compare_parts.h"
#include "report/contest_parts.h"
#include "report/projection_parts.h"
#include "report/renderers.h"

namespace opgauge {
namespace {

std::string message_block(const ImplementationResult& result) {
  const std::vector<std::string> lines = lines_of(result.message);
  const std::string name = fmt::format("\n**{}:**", markdown_text(result.impl));
  if (lines.size() == 1) return fmt::format("{} {}\n", name, markdown_text(lines.front()));
  // An indented code block: unlike a fence, no content can close it.
  std::string text = name + "\n\n";
  for (const std::string& line : lines) text += "    " + styled(line, Style::kPlain, false) + "\n";
  return text;
}

std::string contest_block(const Contest& contest) {
  const Grid board = leaderboard_grid(contest);
  std::string text = board.rows.empty() ? "" : "\n" + board.markdown();
  for (const ImplementationResult& one : rejections(contest)) text += message_block(one);
  return text;
}

}  // namespace

std::string render_markdown(const CompareResult& result, bool /*colour*/) {
  std::string text = fmt::format("**{}**\n", markdown_text(answer(result)));
  for (const std::string& caveat : caveats(result)) text += "\n> " + markdown_text(caveat) + "\n";
  if (result.contest) text += contest_block(*result.contest);
  for (const CaseResult& one : result.cases) {
    text += fmt::format("\n### {}\n\n", markdown_text(case_title(one)));
    if (result.cases.size() > 1)
      text += fmt::format("*{}*\n\n", markdown_text(answer(one, result.metric)));
    text += results_grid(one, result.metric).markdown();
    for (const ImplementationResult& entry : one.results) {
      if (!entry.message.empty()) text += message_block(entry);
    }
    if (const Grid kernels = kernels_grid(one); !kernels.rows.empty())
      text += "\n" + kernels.markdown();
    for (const std::string& note : case_notes(one)) text += "\n> " + markdown_text(note) + "\n";
  }
  for (const SuiteTotal& total : result.totals) {
    text += fmt::format("\n### {}\n\n{}", markdown_text(total_title(total)),
                        total_grid(total).markdown());
  }
  text += "\n";
  for (const auto& [name, value] : provenance(result)) {
    text += fmt::format("- **{}:** {}\n", markdown_text(name), markdown_text(value));
  }
  return text + sections_markdown(sections_of(result.projection));
}

}  // namespace opgauge
