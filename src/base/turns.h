#pragma once

#include <functional>
#include <string>

#include "base/descriptor.h"

namespace opgauge {

/// Where the locks are that all opgauge processes of this machine share.
inline constexpr const char* kLockVariable = "OPGAUGE_LOCK_DIR";

/// As its value: take no turns.
inline constexpr const char* kNoLocks = "none";

/// This process's turn on a device, until the object dies or the process does. A timing has the
/// device to itself; work that would only disturb one goes on side by side.
class Turn {
 public:
  enum class Use : uint8_t { kPreparing, kTiming };

  /// Calls `on_wait` once if it has to wait. Throws Interrupted, and InputError if it cannot lock.
  Turn(const std::string& device, Use use, const std::function<void()>& on_wait);

 private:
  Descriptor lock_;
};

}  // namespace opgauge
