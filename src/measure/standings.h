#pragma once

#include <span>

#include "measure/lane.h"
#include "model/compare_result.h"

namespace opgauge {

/// What the lanes' times say so far. The results are in the lanes' order.
CaseResult standings(const Signature& signature, std::span<const Lane> lanes);

/// Ranks by time. A lane ties with the first of its group unless their pairing shows it slower.
/// Returns whether every tie is proven, and none is only a lack of evidence.
bool add_ranks(std::span<const Lane> lanes, CaseResult& result);
bool add_ranks(const std::function<const Times&(size_t)>& times_of, CaseResult& result);

/// Whether no verdict is unclear.
bool is_decided(const CaseResult& result);

/// Whether every interval's upper end is within that fraction of its lower one.
bool is_precise(std::span<const Lane> lanes, const CaseResult& result, double width);

}  // namespace opgauge
