#pragma once

#include <vector>

#include "model/tune_result.h"

namespace opgauge {

/// For each parameter, the share of the variance of the trials' log times that it explains alone.
/// This is ω², which does not credit a parameter for merely having many values.
std::vector<double> importance_of_parameters(const TuneRun& run);

}  // namespace opgauge
