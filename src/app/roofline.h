#pragma once

#include <cstdint>
#include <vector>

#include "device/device.h"
#include "model/compare_result.h"

namespace opgauge {

/// Measures what these CPUs can do at best.
class RooflineProbe {
 public:
  RooflineProbe(Device& device, std::vector<int> cpus, int64_t cache_bytes)
      : device_(device), cpus_(std::move(cpus)), cache_bytes_(cache_bytes) {}

  /// The float32 multiply-add ceiling, and the bandwidth over a working set of that size: a case
  /// that fits in a cache is held to that cache's speed.
  Roofline measure(double working_set, bool cold);

 private:
  Device& device_;
  std::vector<int> cpus_;
  int64_t cache_bytes_;
  double best_tflops_ = 0;
};

}  // namespace opgauge
