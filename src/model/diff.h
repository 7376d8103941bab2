#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/analysis.h"

namespace opgauge {

struct DiffRequest {
  std::string before;
  std::string after;
  std::optional<double> slowdown_allowed;  ///< A share: 0.05 is 5%.
  bool gates_operators = false;
};

/// Times are nanoseconds, for each step and device where the two profiles differ in those.
struct Change {
  struct Side {
    double count = 0;
    double time = 0;
  };

  std::string name;
  std::string label;
  std::string shapes;
  Side before;
  Side after;
  std::string verdict;  ///< slower, faster, same, unclear, new or gone.

  double difference() const { return after.time - before.time; }
};

struct Diff {
  ProfileSource before;
  ProfileSource after;
  std::string matched_by;
  std::string scale;  ///< "per step" and the like; empty for whole profiles.
  Change total;
  std::vector<Change> parts;      ///< Of the timeline, if both have one.
  std::vector<Change> operators;  ///< The largest change first.
  std::vector<Change> shapes;
  std::vector<Caveat> caveats;
  std::optional<double> slowdown_allowed;
  std::vector<std::string> gate_failures;
};

}  // namespace opgauge
