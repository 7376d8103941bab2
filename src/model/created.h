#pragma once

#include <string>
#include <vector>

#include "model/caveat.h"

namespace opgauge {

/// What `opgauge init` or `opgauge export` wrote.
struct Created {
  std::vector<std::string> files;
  std::string schema = "opgauge.init/1";
  std::vector<Caveat> caveats;
};

}  // namespace opgauge
