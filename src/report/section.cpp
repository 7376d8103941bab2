#include "report/section.h"

#include "report/analysis_parts.h"

namespace opgauge {

std::string sections_text(const std::vector<Section>& sections, bool colour) {
  std::string text;
  for (const Section& section : sections) {
    text += "\n";
    if (!section.heading.empty()) text += wrapped("", section.heading, Style::kBold, colour);
    if (!section.grid.rows.empty()) text += section.grid.aligned(colour);
    if (!section.note.empty()) text += wrapped("", section.note, Style::kPlain, colour);
  }
  return text;
}

std::string sections_markdown(const std::vector<Section>& sections) {
  std::string text;
  for (const Section& section : sections) {
    if (!section.heading.empty()) text += "\n" + markdown_text(section.heading) + "\n";
    if (!section.grid.rows.empty()) text += "\n" + section.grid.markdown();
    if (!section.note.empty()) text += "\n" + markdown_text(section.note) + "\n";
  }
  return text;
}

}  // namespace opgauge
