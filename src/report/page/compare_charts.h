#pragma once

#include "model/compare_result.h"
#include "report/page/chart.h"

namespace opgauge {

/// A bar with its interval and verdict.
Chart::Row speedup_row(std::string label, const Speedup& speedup, std::string group = {});

/// Empty if no case has two implementations with a time.
Chart speedup_chart(const CompareResult& result);
Chart time_chart(const CompareResult& result);

/// One for each operator, type and pass.
std::vector<Chart> scaling_charts(const CompareResult& result);

/// Bandwidth against size, if no operator's flops are known.
Chart roofline_chart(const CompareResult& result);

Chart distribution_chart(const CaseResult& result);
Chart leaderboard_chart(const Contest& contest);

}  // namespace opgauge
