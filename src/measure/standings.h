#pragma once

#include <span>

#include "measure/lane.h"
#include "model/compare_result.h"

namespace opgauge {

/// What the lanes' times say so far. The results are in the lanes' order.
CaseResult standings(const Signature& signature, std::span<const Lane> lanes);

/// Whether no verdict is unclear.
bool is_decided(const CaseResult& result);

/// Adds the roofline, and each result's share of it.
void apply_roofline(const Roofline& roofline, CaseResult& result);

}  // namespace opgauge
