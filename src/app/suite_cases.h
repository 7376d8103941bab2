#pragma once

#include "app/cases.h"

namespace opgauge {

/// The request's suites, once for each type and pass. A type that is absent leaves it to each case.
/// Throws InputError.
Plan plan_suites(const CompareRequest& request, const std::vector<std::optional<DType>>& dtypes,
                 const std::vector<Pass>& passes, int64_t available);

}  // namespace opgauge
