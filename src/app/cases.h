#pragma once

#include <memory>
#include <vector>

#include "device/device.h"
#include "model/compare_request.h"
#include "ops/problem.h"

namespace opgauge {

/// The request's operators × shapes × types. Throws InputError for any that is malformed or that
/// cannot fit in the device's memory.
std::vector<std::unique_ptr<Problem>> plan_cases(const CompareRequest& request,
                                                 const Device& device);

}  // namespace opgauge
