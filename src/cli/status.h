#pragma once

#include <algorithm>

#include "base/error.h"
#include "cli/command.h"
#include "model/tensile.h"
#include "model/tune_result.h"

// A command's exit status, once its report is out. Each throws InputError for what ended it early.

namespace opgauge::cli {

inline int status_of(const CompareResult& result) {
  if (result.error) throw InputError(*result.error);
  return result.has_fault() || result.trips_gate() ? kExitFault : kExitDone;
}

inline int status_of(const TuneResult& result) {
  if (result.error) throw InputError(*result.error);
  return result.has_fault() ? kExitFault : kExitDone;
}

inline int status_of(const TensileResult& result) {
  const auto* plan = std::get_if<TuningPlan>(&result);
  return plan == nullptr || std::ranges::all_of(plan->runs, &TuningPlan::Run::succeeded)
             ? kExitDone
             : kExitFault;
}

}  // namespace opgauge::cli
