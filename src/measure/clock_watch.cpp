#include "measure/clock_watch.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace opgauge {

void ClockWatch::look() {
  constexpr Seconds kPeriod{0.02};
  if (!meter_ || monotonic_time() < next_look_) return;
  latest_ = meter_();
  next_look_ = monotonic_time() + kPeriod;
}

void ClockWatch::count_latest() {
  if (!latest_) return;
  ++batches_;
  if (latest_->brakes.empty()) return;
  ++throttled_;
  lowest_share_ = std::min(lowest_share_, latest_->share);
  brakes_.insert(latest_->brakes);
}

std::optional<double> ClockWatch::latest_share() const {
  // A card that is slow with no brake on has been set so, and no pause would change that.
  return latest_ && !latest_->brakes.empty() ? std::optional(latest_->share) : std::nullopt;
}

std::optional<std::string> ClockWatch::warning() const {
  constexpr double kWorthTelling = 0.05;
  if (throttled_ == 0 || throttled_ < kWorthTelling * batches_) return std::nullopt;
  return fmt::format(
      "The GPU was throttled by {} in {:.0f}% of the batches, down to {:.0f}% of its top clock.",
      join({brakes_.begin(), brakes_.end()}, " or "), 100.0 * throttled_ / batches_,
      100 * lowest_share_);
}

}  // namespace opgauge
