#pragma once

#include <string>
#include <vector>

#include "profile/capture.h"

namespace opgauge {

/// What advice may rest on. Flags.
enum Basis : uint8_t {
  kOnNothing = 0,
  kOnDurations = 1,
  kOnTimeline = 2,
  kOnIdle = 4,
  kOnCounters = 8
};

/// How far a device's data can be believed.
struct Trust {
  struct Doubt {
    uint8_t bases;
    bool withholds;  ///< Otherwise it qualifies.
    std::string reason;
  };

  explicit Trust(const DevicePart& device);

  /// The reason to withhold advice on any of these bases, or null.
  const std::string* withheld(uint8_t bases) const;

  bool has_timeline = false;
  std::vector<bool> has_bad_duration;  ///< By task.
  std::vector<bool> has_bad_counters;
  std::vector<Doubt> doubts;
  std::vector<Caveat> caveats;
};

/// For a profile that shows no work on a device: whether none ran, or none was recorded.
std::vector<Caveat> check_emptiness(const Profile& profile);

}  // namespace opgauge
