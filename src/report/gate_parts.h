#pragma once

#include <string>
#include <vector>

#include "model/compare_result.h"
#include "report/grid.h"

// What the reports say of a gate.

namespace opgauge {

/// "+5.1%".
std::string change_text(double slowdown);

/// One sentence, or nothing without --fail-if-slower.
std::string gate_answer(const CompareResult& result);

/// Why that implementation did not pass, or nothing.
std::string gate_objection(const CaseResult& one, const ImplementationResult& result);

/// Why a case has no finding at all, or nothing.
std::string why_not_gated(const CaseResult& one);

/// "Over the threshold of ...", for one of the gate's excesses.
std::string excess_text(const CompareResult& result, const Gate::Excess& excess);

/// A line for everything that did not pass.
std::vector<std::string> gate_caveats(const CompareResult& result);

Grid::Cell gate_cell(GateOutcome outcome);

}  // namespace opgauge
