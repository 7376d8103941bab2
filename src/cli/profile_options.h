#pragma once

#include <vector>

#include "cli/command.h"
#include "model/analysis.h"
#include "model/profiler_options.h"

// The options that `profile` shares with `compare` and with `analyze`.

namespace opgauge::cli {

void add_profiler_options(ProfilerOptions& profiler, std::vector<Option>& options);
void add_analysis_options(AnalyzeRequest& request, bool& in_full, std::vector<Option>& options);

Option rules_option(std::vector<std::string>& files);

}  // namespace opgauge::cli
