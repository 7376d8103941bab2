#pragma once

#include "model/tune_result.h"
#include "report/grid.h"

// The pieces that the reports of a tuning share.

namespace opgauge {

/// "matmul 256x256x256 float32".
std::string run_title(const TuneRun& run);
std::string operators_text(const TuneResult& result);

/// A clause, to follow the title.
std::string answer(const TuneRun& run, Metric metric);
std::string answer(const TuneResult& result);

/// The leaders; in a dry run, the parameters.
Grid grid_of(const TuneRun& run, Metric metric);

std::vector<std::string> notes_of(const TuneRun& run);

/// How many trials ended each way, with the first one's words.
std::vector<std::string> failures_of(const TuneRun& run);

std::vector<std::string> caveats_of(const TuneResult& result);

/// None if nothing was measured.
std::vector<std::pair<std::string, std::string>> provenance(const TuneResult& result);

}  // namespace opgauge
