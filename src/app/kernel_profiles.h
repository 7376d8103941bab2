#pragma once

#include "measure/race.h"
#include "profile/run/profiler.h"

namespace opgauge {

/// Runs one more worker of a contender, under the profiler, and says which kernels it launched.
/// What goes wrong there becomes the result's `failure`, and leaves the race alone.
KernelProfile profile_worker(const Profiler& profiler, const Contender& contender,
                             const SharedMemory& memory, const Rehearsal& rehearse);

}  // namespace opgauge
