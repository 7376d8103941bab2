#pragma once

#include <functional>
#include <string_view>

#include "base/log.h"
#include "model/compare_request.h"
#include "model/compare_result.h"

namespace opgauge {

struct CompareObserver {
  /// What is being done, and roughly how much of the run, from 0 to 1, is over.
  std::function<void(std::string_view, double)> on_progress = [](std::string_view, double) {};

  Log log = [](LogLevel, const std::string&) {};

  /// The result so far, after each case that is not the last to run.
  std::function<void(const CompareResult&)> on_case = [](const CompareResult&) {};

  /// The result so far, whose last candidate has just been judged.
  std::function<void(const CompareResult&)> on_candidate = [](const CompareResult&) {};
};

/// Throws InputError, before anything is measured, for a request that cannot be run. After Ctrl-C,
/// or if a reference fails midway, it returns the cases that were finished.
CompareResult compare(const CompareRequest& request, const CompareObserver& observer = {});

/// On any machine, whatever its memory and devices. Throws as `compare` does.
size_t count_cases(CompareRequest request, const Log& log);

}  // namespace opgauge
