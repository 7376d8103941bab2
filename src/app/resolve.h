#pragma once

#include "base/log.h"
#include "model/compare_request.h"
#include "model/resolved.h"

namespace opgauge {

/// Compiles and loads the request's one implementation for its one case, and runs nothing. Throws
/// InputError.
ResolvedCall resolve(const CompareRequest& request, const Log& log);

}  // namespace opgauge
