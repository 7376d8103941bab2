#pragma once

#include "app/compare.h"

namespace opgauge {

/// Judges each of the request's candidates, and races the best. Throws and ends as `compare` does.
CompareResult hold_contest(const CompareRequest& request, const CompareObserver& observer);

}  // namespace opgauge
