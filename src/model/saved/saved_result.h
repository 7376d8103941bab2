#pragma once

#include <string_view>
#include <variant>

#include "model/compare_result.h"
#include "model/diff.h"
#include "model/tensile.h"
#include "model/tune_result.h"

// Results, read back from their JSON. Each function throws InputError.

namespace opgauge {

using SavedResult = std::variant<CompareResult, Analysis, Diff, TuneResult, TensileResult>;

SavedResult result_from_json(std::string_view document);
CompareResult comparison_from_json(std::string_view document);

/// Of a line of `--format jsonl`.
Candidate candidate_from_json(std::string_view line);

}  // namespace opgauge
