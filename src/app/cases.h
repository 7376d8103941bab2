#pragma once

#include <memory>
#include <vector>

#include "app/discovery.h"
#include "app/inputs.h"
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
  std::string reference;                   ///< Of the user's own operator; or kDefinitions.
  bool reference_is_discovered = false;
  std::optional<SuitePart> part;
  size_t total = 0;  ///< Which total a suite's case goes to. Each total's cases follow one another.
  Pass pass = Pass::kForward;
  std::vector<Input> inputs;
  std::string keys;  ///< The shape, less the sizes that the inputs name.

  bool is_builtin() const { return reference.empty() || reference == kDefinitions; }
  std::string title() const;
};

struct Plan {
  std::vector<Case> cases;
  std::vector<std::string> warnings;
  std::optional<Projection> projection;  ///< From a profile, with a row for each case.
};

/// The request's operators × shapes × types × passes, its suites in each type and pass, or its
/// profile's cases. Throws InputError for any case that is malformed or that cannot fit in the
/// device's memory.
Plan plan_cases(const CompareRequest& request, const Device& device, Python& python,
                Discovery& discovery);

/// One of torch's own operators, with the arguments that `call` spells out.
Case replay_case(const std::string& op, const std::string& call, Pass pass);

/// Throws InputError if that would be too much for `available` bytes.
Case builtin_case(const Operator& op, const std::string& shape, DType dtype, Pass pass,
                  int64_t available);

/// Throws InputError past kMostCases.
void add_case(Case one, Plan& plan);

/// Throws InputError if the case's tensors cannot fit in that much memory.
void require_memory(const Exam& exam, int64_t available);

}  // namespace opgauge
