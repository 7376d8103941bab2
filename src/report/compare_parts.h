#pragma once

#include <string>
#include <vector>

#include "model/compare_result.h"
#include "report/grid.h"

// The pieces that the reports of a comparison share.

namespace opgauge {

Style style_of(Verdict verdict);

/// "hot cache, seed 42".
std::string settings_text(const CompareResult& result, bool with_seed);

/// "add, matmul".
std::string operators_text(const CompareResult& result);

/// What was measured, on what, and when.
std::string subject_text(const std::string& what, const Environment& environment);

/// "matmul 256x256x256 float32", and its age if it is cached.
std::string case_title(const CaseResult& result);

/// What the reader must know of one case: its warnings, and why any reading is absent.
std::vector<std::string> case_notes(const CaseResult& result);

/// With a metric, in the order of the ranks.
Grid results_grid(const CaseResult& result, std::optional<Metric> metric);

/// What `--profile` found; no rows without it.
Grid kernels_grid(const CaseResult& result);

std::string total_title(const SuiteTotal& total);
Grid total_grid(const SuiteTotal& total);

/// A sentence, if the run ended early.
std::string why_unfinished(const CompareResult& result);

/// What the reader must know before trusting the report: warnings, and cases left out.
std::vector<std::string> caveats(const CompareResult& result);

/// The machine, the settings and the versions, as name and value.
std::vector<std::pair<std::string, std::string>> provenance(const CompareResult& result);
std::vector<std::pair<std::string, std::string>> provenance(const Environment& environment,
                                                            const std::string& settings);

}  // namespace opgauge
