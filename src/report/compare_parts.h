#pragma once

#include <string>
#include <vector>

#include "model/compare_result.h"
#include "report/grid.h"

// The pieces that the text and Markdown reports share.

namespace opgauge {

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

/// What the reader must know before trusting the report: warnings, and cases left out.
std::vector<std::string> caveats(const CompareResult& result);

/// The machine, the settings and the versions, as name and value.
std::vector<std::pair<std::string, std::string>> provenance(const CompareResult& result);
std::vector<std::pair<std::string, std::string>> provenance(const Environment& environment,
                                                            const std::string& settings);

}  // namespace opgauge
