#pragma once

#include "model/environment.h"
#include "model/spread.h"

namespace opgauge {

Node node_here(const Environment& environment);

/// The spread of a shard that runs here. The mark's `run` may be long, as only its digest is kept.
Spread shard_here(ShardMark mark, const Environment& environment);

}  // namespace opgauge
