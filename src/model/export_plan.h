#pragma once

#include <string>
#include <vector>

#include "model/caveat.h"

namespace opgauge {

/// What `export` would compute from raw Ascend captures.
struct ExportPlan {
  struct Step {
    std::string calculator;
    int level;
    bool is_on_host;
    std::string gives;
    std::string reason_to_skip;  ///< Empty if it runs.
  };
  struct Part {
    std::string folder;
    int chip_model;
    std::string chip;
    std::vector<Step> steps;
  };

  std::vector<Part> parts;
  std::vector<Caveat> caveats;
};

}  // namespace opgauge
