#pragma once

#include <memory>
#include <vector>

#include "app/discovery.h"
#include "device/device.h"
#include "measure/exam.h"
#include "model/compare_result.h"
#include "ops/problem.h"

namespace opgauge {

struct Case {
  std::string op;
  std::string shape;
  std::optional<DType> dtype;              ///< Absent if the inputs have their own.
  std::shared_ptr<const Problem> problem;  ///< Null if only Python can tell the tensors.
  std::string reference;                   ///< Of the user's own operator.
  bool reference_is_discovered = false;
  std::optional<SuitePart> part;
  size_t total = 0;  ///< Which total a suite's case goes to. Each total's cases follow one another.
};

struct Plan {
  std::vector<Case> cases;
  std::vector<std::string> warnings;
};

/// The request's operators × shapes × types, or its suites in each type. Throws InputError for any
/// case that is malformed or that cannot fit in the device's memory.
Plan plan_cases(const CompareRequest& request, const Device& device, Discovery& discovery);

/// Throws InputError if the case's tensors cannot fit in that much memory.
void require_memory(const Exam& exam, int64_t available);

}  // namespace opgauge
