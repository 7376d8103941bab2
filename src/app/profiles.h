#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.h"
#include "model/analysis.h"
#include "model/diff.h"
#include "model/projection.h"

// The use cases that read profiles. Each throws InputError.

namespace opgauge {

/// Told which path is being read, and the share of it that is done.
using ReadProgress = std::function<void(const std::string& path, double done)>;

/// For the mistakes that would otherwise show only after a long run.
void check_analysis(const AnalyzeRequest& request);

Analysis analyze(const AnalyzeRequest& request, const ReadProgress& progress);
Diff diff_profiles(const DiffRequest& request, const ReadProgress& progress);

/// All the cases that a profile's operators come to. The log is told what is wrong with its data.
Projection read_work(const std::string& path, const Log& log);

RuleList explain_rules(const std::vector<std::string>& rule_files, const std::string& id, bool all);

}  // namespace opgauge
