#pragma once

#include "model/tensile.h"

namespace opgauge {

/// Marks the plan as that shard's. If its files are written and TENSILE_DIR is set, it gives each
/// of them to Tensile. Throws Interrupted.
void run_shard(Shard shard, TuningPlan& plan);

}  // namespace opgauge
