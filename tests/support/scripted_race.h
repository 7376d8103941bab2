#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/scripted_device.h"
#include "measure/race.h"
#include "worker/plugin.h"

namespace opgauge {

/// What a scripted kernel knows at each call.
struct Moment {
  const opgauge_call& call;
  int worker;     ///< How many workers this contender had before this one.
  int64_t calls;  ///< In this worker, before this one.
  Seconds age;    ///< Of this worker.
};

/// The real race, checks and timing loop, on a scripted clock and without processes.
class ScriptedRace {
 public:
  /// Computes the output, and returns how long that is to have taken.
  using Kernel = std::function<Seconds(const Moment&)>;

  ScriptedDevice device;
  RaceSettings settings;
  Tolerance tolerance;
  std::vector<int64_t> in_place;

  void enter(const std::string& label, Kernel kernel);

  /// A right float32 add that takes as long as `duration` says.
  void enter_add(const std::string& label, std::function<Seconds(const Moment&)> duration);
  void enter_add(const std::string& label, Seconds duration);

  CaseResult run(const std::string& op = "add", const std::string& shape = "8",
                 DType dtype = DType::kFloat32);

 private:
  std::vector<Contender> contenders_;
};

void add_floats(const opgauge_call& call);

}  // namespace opgauge
