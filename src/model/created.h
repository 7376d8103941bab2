#pragma once

#include <string>
#include <vector>

namespace opgauge {

/// What `opgauge init` wrote.
struct Created {
  std::vector<std::string> files;
};

}  // namespace opgauge
