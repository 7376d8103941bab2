#pragma once

#include "model/saved/json_view.h"
#include "model/saved/saved_result.h"

namespace opgauge {

CompareResult read_comparison(const JsonView& json);
Analysis read_analysis(const JsonView& json);
Diff read_diff(const JsonView& json);
TuneResult read_tuning(const JsonView& json);
TensileResult read_tensile_plan(const JsonView& json);
TensileResult read_tensile_results(const JsonView& json);
TensileResult read_tensile_check(const JsonView& json);

Candidate read_candidate(const JsonView& json);
Environment read_environment(const JsonView& json);

Seconds milliseconds_in(const JsonView& json);
std::optional<Projection> projection_in(const JsonView& result);
Spread spread_in(const JsonView& result);

/// From an object's `speedup`, `speedup_interval` and `verdict`, if it has them.
std::optional<Speedup> speedup_in(const JsonView& json);

}  // namespace opgauge
