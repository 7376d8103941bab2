#pragma once

#include <cstdint>

namespace opgauge::cpu {

/// Data cache sizes in bytes, as one core sees them.
struct Caches {
  int64_t l1;
  int64_t l2;
  int64_t last;
};

/// This CPU's, with typical sizes for any that the system does not tell.
const Caches& caches();

}  // namespace opgauge::cpu
