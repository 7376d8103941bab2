#pragma once

#include <cstdint>
#include <functional>

namespace opgauge {

/// Calls `work` for each index below `count` on all allowed CPUs. For untimed work: it starts its
/// threads anew, and Ctrl-C ends it with Interrupted. The first exception is passed on.
void parallel_for(int64_t count, const std::function<void(int64_t)>& work);

}  // namespace opgauge
