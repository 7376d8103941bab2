#pragma once

#include <string>
#include <vector>

#include "report/grid.h"

namespace opgauge {

/// A part of a report that every format for people shows alike. Any piece may be empty.
struct Section {
  std::string heading;
  Grid grid;
  std::string note;
};

/// Each puts an empty line before each section.
std::string sections_text(const std::vector<Section>& sections, bool colour);
std::string sections_markdown(const std::vector<Section>& sections);

}  // namespace opgauge
