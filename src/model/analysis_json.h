#pragma once

#include <string>

#include "model/analysis.h"
#include "model/diff.h"
#include "model/export_plan.h"

namespace opgauge {

/// The documents of docs/analyze.md.
std::string to_json(const Analysis& analysis);
std::string to_json(const Tracks& tracks);
std::string to_json(const Diff& diff);
std::string to_json(const RuleList& list);
std::string to_json(const ExportPlan& plan);

}  // namespace opgauge
