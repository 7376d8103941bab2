#pragma once

#include <string>
#include <vector>

#include "base/log.h"
#include "model/tensile.h"

// The use cases of `opgauge tensile`. Each throws InputError.

namespace opgauge {

/// Writes the files too, if the request names a folder.
TuningPlan plan_tuning(const TensileRequest& request, const Log& log);

/// The request gives the settings and the prior of the ranking.
TuningResults read_tuning_results(const std::vector<std::string>& logic_files,
                                  const TensileRequest& request);

/// The request gives the architecture and the target.
KernelVerdicts check_kernels(const std::string& table_file, const TensileRequest& request);

}  // namespace opgauge
