#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/settings.h"

namespace opgauge {

/// A shape and how often a program calls it. An empty text means that none was given.
struct WorkItem {
  std::string op;
  std::string shape;
  std::string dtype;
  int64_t count = 1;
  std::string name;
  std::string origin;  ///< For messages: "layers.csv, line 4".
  Settings keys;       ///< Its other fields, of which the operator knows some as keys of its shape.
};

using WorkItems = std::vector<WorkItem>;

}  // namespace opgauge
