#pragma once

#include <vector>

#include "worker/guest.h"

namespace opgauge {

/// Makes this process a worker on those CPUs: it follows the coordinator's orders until that hangs
/// up, and then ends.
[[noreturn]] void serve(Guest& guest, std::vector<int> cpus);

}  // namespace opgauge
