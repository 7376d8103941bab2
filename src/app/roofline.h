#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "device/device.h"
#include "model/compare_result.h"
#include "ops/problem.h"

namespace opgauge {

/// Measures what these CPUs can do at best.
class RooflineProbe {
 public:
  RooflineProbe(Device& device, std::vector<int> cpus, int64_t cache_bytes)
      : device_(device), cpus_(std::move(cpus)), cache_bytes_(cache_bytes) {}

  /// A case's ceilings: multiply-adds of the case's type, and the bandwidth over its
  /// working set, so that a case that fits in a cache is held to that cache's speed.
  Roofline measure(const CaseResult& result, const Signature& signature, bool cold);

 private:
  Device& device_;
  std::vector<int> cpus_;
  int64_t cache_bytes_;
  std::map<DType, double> best_tflops_;
};

}  // namespace opgauge
