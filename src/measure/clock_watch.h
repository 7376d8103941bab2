#pragma once

#include <optional>
#include <set>
#include <string>

#include "base/clock.h"
#include "device/meter.h"

namespace opgauge {

/// Notices whether an accelerator was throttled during a race. No timing is dropped for it: the
/// pairing spreads it over all contenders, and a card at its power cap is what users have too.
class ClockWatch {
 public:
  ClockWatch() = default;
  explicit ClockWatch(ClockMeter meter) : meter_(std::move(meter)) {}

  /// Right after a batch, before the card has gone idle. It reads the meter only now and then.
  void look();

  /// The batch was a timed one.
  void count_latest();

  std::optional<double> latest_share() const;
  std::optional<std::string> warning() const;

 private:
  ClockMeter meter_;
  Seconds next_look_{0};
  std::optional<ClockSample> latest_;
  int batches_ = 0;
  int throttled_ = 0;
  double lowest_share_ = 1;
  std::set<std::string> brakes_;
};

}  // namespace opgauge
