#pragma once

#include "cluster/job_array.h"
#include "model/saved/saved_result.h"
#include "model/tune_request.h"

// The use cases that span several machines. Each throws InputError.

namespace opgauge {

/// A command as each node is to run it.
struct SpreadCommand {
  std::vector<std::string> options;  ///< Without those of Slurm and of the report.
  std::vector<std::string> rest;     ///< What follows "--".
  SlurmOptions slurm;
  Log log;
  ClusterRun::Progress on_progress;
};

CompareResult compare_on_slurm(const CompareRequest& request, const SpreadCommand& command);
TuneResult tune_on_slurm(const TuneRequest& request, const SpreadCommand& command);
TuningPlan tensile_on_slurm(const TensileRequest& request, const SpreadCommand& command);

SavedResult merge_files(const std::vector<std::filesystem::path>& files, bool allows_unlike);

}  // namespace opgauge
