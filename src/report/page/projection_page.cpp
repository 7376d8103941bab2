#include <ranges>

#include "report/page/pages.h"
#include "report/projection_parts.h"

namespace opgauge {

void add_projection(const std::optional<Projection>& projection, Page& page) {
  const std::vector<Section> sections = sections_of(projection);
  // A page leads with the winners, where a terminal ends with them.
  for (const Section& section : sections | std::views::reverse) {
    page.heading(section.heading);
    page.table(section.grid);
    if (section.note != page.answer()) page.note(section.note);
  }
}

}  // namespace opgauge
