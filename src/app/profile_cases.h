#pragma once

#include "app/cases.h"
#include "base/log.h"

namespace opgauge {

/// The request with its profile read, and the device that goes with that. Throws InputError.
CompareRequest with_profile(CompareRequest request, const Log& log);

/// The heaviest cases of the request's profile that can run here. Throws InputError.
Plan plan_profile(const CompareRequest& request, int64_t available, Python& python);

/// What a projection's reader must know: that the profile is of another device, or of one that ran
/// at another speed, and what was assumed.
std::vector<std::string> projection_warnings(const Projection& projection, const Environment& here);

}  // namespace opgauge
