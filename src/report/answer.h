#pragma once

#include <string>

#include "model/compare_result.h"

namespace opgauge {

/// One sentence: who is faulty and who is fastest. It claims no more than the verdicts do.
std::string answer(const CaseResult& result, std::optional<Metric> metric = std::nullopt);
std::string answer(const CompareResult& result);

}  // namespace opgauge
