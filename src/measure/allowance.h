#pragma once

#include <memory>

#include "measure/worker.h"

namespace opgauge {

/// What all the workers of one implementation may use: memory for each, and time for all together.
struct Allowance {
  int64_t memory_bytes = 0;
  Seconds time{0};
  Seconds spent{0};
};

/// The worker, held to that. Only the time in which it is at work counts.
std::unique_ptr<Worker> held_to(std::shared_ptr<Allowance> allowance,
                                std::unique_ptr<Worker> worker);

}  // namespace opgauge
