#pragma once

#include <functional>
#include <utility>

#include "device/cpu_device.h"

namespace opgauge {

/// A device whose clock moves only when told to, so that a measurement on it is exact and instant.
/// Its memory is the CPU's.
class ScriptedDevice : public CpuDevice {
 public:
  /// How many times slower than nominal the device runs at a given moment.
  std::function<double(Seconds)> slowdown = [](Seconds) { return 1.0; };

  /// What its clock reads at a given moment.
  std::function<double(Seconds)> share_of_nominal = [](Seconds) { return 1.0; };

  /// Queues work that takes `duration` at nominal speed. Like a GPU's, it shows on the clock only
  /// once the device is synchronised.
  void launch(Seconds duration) {
    queued_ += duration * slowdown(now_ + queued_);
    cold_ = false;
  }

  void wait(Seconds duration) override { now_ += duration; }
  std::optional<double> clock_share() const override { return share_of_nominal(now_); }

  /// Whether memory was evicted since the last launch.
  bool is_cold() const { return cold_; }

  void evict(std::span<const std::byte> /*memory*/) override { cold_ = true; }
  void synchronize() override { now_ += std::exchange(queued_, Seconds(0)); }
  void start_timer() override { synchronize(); }
  Seconds stop_timer() override {
    const Seconds elapsed = queued_;
    synchronize();
    return elapsed;
  }
  Seconds now() const override { return now_; }

 private:
  Seconds now_{0};
  Seconds queued_{0};
  bool cold_ = false;
};

}  // namespace opgauge
