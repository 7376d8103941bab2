#pragma once

#include <optional>
#include <string>

#include "measure/exam.h"
#include "model/compare_result.h"

namespace opgauge {

/// Adds the roofline, and each result's share of it.
void apply_roofline(const Roofline& roofline, CaseResult& result);

/// Why no honest kernel can take so little time on this machine, if none can.
std::optional<std::string> find_impossible_rate(const Exam& exam, const Roofline& roofline,
                                                Seconds time);

}  // namespace opgauge
