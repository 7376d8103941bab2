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

/// The request's operators × shapes × types, or its suites in each type. Throws InputError for any
/// case that is malformed or that cannot fit in the device's memory.
std::vector<Case> plan_cases(const CompareRequest& request, const Device& device);

}  // namespace opgauge
