#pragma once

#include <functional>
#include <string_view>

#include "base/log.h"
#include "model/tune_request.h"
#include "model/tune_result.h"

namespace opgauge {

struct TuneObserver {
  /// What is being done, and roughly how much of the run, from 0 to 1, is over.
  std::function<void(std::string_view, double)> on_progress = [](std::string_view, double) {};

  Log log = [](LogLevel, const std::string&) {};

  /// The result so far, after each search.
  std::function<void(const TuneResult&)> on_run = [](const TuneResult&) {};
};

/// Throws InputError, before anything is measured, for a request that cannot be run. After Ctrl-C,
/// or if a reference fails midway, it returns the trials that were made.
TuneResult run_tuning(TuneRequest request, const TuneObserver& observer = {});

}  // namespace opgauge
