#pragma once

#include <string>

#include "model/tensile.h"

namespace opgauge {

/// The documents of docs/tensile.md.
std::string to_json(const TuningPlan& plan);
std::string to_json(const TuningResults& results);
std::string to_json(const KernelVerdicts& verdicts);

}  // namespace opgauge
