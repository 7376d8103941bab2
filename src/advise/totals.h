#pragma once

#include <vector>

#include "advise/study.h"
#include "model/analysis.h"

namespace opgauge {

/// Fills in the totals by operator, by shape and by device, and the breakdown.
void add_totals(const Capture& capture, const std::vector<Study>& studies, Analysis& analysis);

}  // namespace opgauge
