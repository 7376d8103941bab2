#pragma once

#include <span>

#include "model/compare_result.h"

namespace opgauge {

/// Adds up the cases of one suite. Its baseline is the first implementation that ran them all.
SuiteTotal total_of(std::span<const CaseResult> cases);

}  // namespace opgauge
