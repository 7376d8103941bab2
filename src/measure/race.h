#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "device/device.h"
#include "measure/exam.h"
#include "measure/metering.h"
#include "model/compare_request.h"
#include "model/compare_result.h"

namespace opgauge {

/// Has a worker call its implementation by a deadline, and says how often it did.
using Rehearsal = std::function<int64_t(Worker&, Seconds)>;

/// What a gate asks of one race.
struct GateRule {
  double slowdown = 0;

  /// The chance, over all looks, of a false "slower" in a race that confirms one. Absent in a first
  /// race, which only picks the suspects.
  std::optional<double> error;
};

struct RaceSettings {
  TimingOptions timing;
  int threads = 1;
  std::vector<int> cpus;  ///< The workers'. Empty: the coordinator is not pinned.
  bool ranks = false;
  DeviceOptions device;
  Metering metering;
  std::optional<GateRule> gate;  ///< The race then ends when that is answered.

  /// Measures the ceilings for a case in which something was timed, if the device has a probe.
  std::function<Roofline(const CaseResult&)> measure_roofline;

  /// If set, it is called last for each contender that is ok.
  std::function<KernelProfile(const Contender&, const SharedMemory&, const Rehearsal&)> profile;

  /// Told what the race is doing and roughly how much of it, from 0 to 1, is done.
  std::function<void(std::string_view, double)> on_progress = [](std::string_view, double) {};
};

/// Checks the contenders and times them against each other, as docs/measuring.md describes. Their
/// faults become results. Throws Interrupted on Ctrl-C, and ReferenceFailure.
CaseResult run_race(Device& device, const Exam& exam, std::span<const Contender> contenders,
                    const RaceSettings& settings);

}  // namespace opgauge
