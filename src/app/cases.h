#pragma once

#include <memory>
#include <vector>

#include "device/device.h"
#include "model/compare_result.h"
#include "ops/problem.h"

namespace opgauge {

struct Case {
  std::unique_ptr<Problem> problem;
  std::optional<SuitePart> part;
  size_t total = 0;  ///< Which total a suite's case goes to. Each total's cases follow one another.
};

struct Plan {
  std::vector<Case> cases;
  std::vector<std::string> warnings;
};

/// The request's operators × shapes × types, or its suites in each type. Throws InputError for any
/// case that is malformed or that cannot fit in the device's memory.
Plan plan_cases(const CompareRequest& request, const Device& device);

}  // namespace opgauge
