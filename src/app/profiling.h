#pragma once

#include <string>
#include <vector>

#include "model/compare_request.h"
#include "profile/run/profiler.h"

namespace opgauge {

/// The one that was asked for, else the first vendor's that is installed, else torch's. Throws
/// InputError.
Profiler find_profiler(const ProfilerOptions& options, const Log& log);

/// Runs a command under the profiler of `settings`, with its output on standard error, and gives
/// the folder of the profile. Throws InputError, or std::runtime_error if the run fails.
std::string record_profile(const std::vector<std::string>& command, const CompareRequest& settings,
                           const Log& log);

}  // namespace opgauge
