#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include "model/analysis.h"
#include "profile/capture.h"

namespace opgauge {

enum class Cause : uint8_t {
  kNoGap,
  kUnexplained,
  kLateLaunch,
  kSync,
  kQueued,
  kGraph,
  kAllocation,
  kCompilation,
  kDataLoading,
};
inline constexpr std::array<std::string_view, 9> kCauseNames{
    "none",  "unknown",    "late launch", "sync",        "queued",
    "graph", "allocation", "compilation", "data loading"};

/// A stretch in which a device ran nothing.
struct Gap {
  size_t task;  ///< The one that ends it.
  Nanos start;
  Nanos duration;
  Cause cause = Cause::kUnexplained;
  Nanos host_blocked = 0;  ///< How long the synchronisation before it held the host.
};

struct Timeline {
  Timeline() = default;
  explicit Timeline(const DevicePart& device);

  Breakdown whole;
  std::map<int32_t, Breakdown> steps;  ///< Each from its first task to the next one's.
  std::vector<Gap> gaps;

  /// By task: the time that it alone keeps the device busy. An AI CPU task yields to the cores,
  /// communication to compute, and a copy to both. Equals share by who started first.
  std::vector<Nanos> exposed;
};

/// Says why each gap arose, where the host's events show it.
void explain_gaps(const DevicePart& device, std::vector<Gap>& gaps);

/// The time in which any of the chosen tasks runs.
Nanos busy_time(const DevicePart& device, const std::function<bool(const Task&)>& chooses);

}  // namespace opgauge
