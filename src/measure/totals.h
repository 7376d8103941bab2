#pragma once

#include <span>

#include "model/compare_result.h"

namespace opgauge {

/// Adds up the cases of one suite. Its baseline is the first implementation that ran them all.
SuiteTotal total_of(std::span<const CaseResult> cases);

/// Works out the result's totals, and what is over its gate's limit, from its cases. `in_total`
/// says which total each case goes to; each total's cases follow one another.
void sum_up(CompareResult& result, std::span<const int64_t> in_total);

/// The fastest that is shown to beat torch, which profiles record, or else the baseline. If none
/// is, that one itself. Nothing if neither was timed.
std::optional<Projection::Winner> winner_of(const CaseResult& result);

}  // namespace opgauge
