#pragma once

#include <string>
#include <vector>

#include "model/compare_result.h"
#include "report/grid.h"

// What the reports say of candidates.

namespace opgauge {

std::string contest_answer(const Contest& contest);

/// No rows if none is ok.
Grid leaderboard_grid(const Contest& contest);

/// Those that are not ok, as results whose messages start with how and where they failed.
std::vector<ImplementationResult> rejections(const Contest& contest);

/// A row for each candidate.
std::string contest_csv(const Contest& contest);

}  // namespace opgauge
