#pragma once

#include "model/catalog.h"
#include "model/compare_request.h"

namespace opgauge {

/// The operators, each back end as it answers on this machine, and what the request's discovery
/// finds. None of the user's code is imported.
Catalog list_catalog(const CompareRequest& request);

}  // namespace opgauge
