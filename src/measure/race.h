#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "device/device.h"
#include "measure/worker.h"
#include "model/compare_request.h"
#include "model/compare_result.h"
#include "ops/problem.h"

namespace opgauge {

struct RaceSettings {
  TimingOptions timing;
  int threads = 1;
  std::vector<int> cpus;  ///< The workers'. Empty: the coordinator is not pinned.
  bool ranks = false;

  /// Told what the race is doing and roughly how much of it, from 0 to 1, is done.
  std::function<void(std::string_view, double)> on_progress = [](std::string_view, double) {};
};

/// The memory that a race of this problem takes, besides the implementations' own.
double race_memory(const Signature& signature);

/// Checks the contenders and times them against each other, as docs/measuring.md describes. Their
/// faults become results. Throws Interrupted on Ctrl-C.
CaseResult run_race(Device& device, const Problem& problem, std::span<const Contender> contenders,
                    const RaceSettings& settings);

}  // namespace opgauge
