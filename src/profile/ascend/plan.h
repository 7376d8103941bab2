#pragma once

#include <span>
#include <string>
#include <string_view>

#include "profile/ascend/device.h"

namespace opgauge::ascend {

struct Calculator {
  std::string_view name;  ///< As msprof has it.
  Chips chips;
  int level;
  std::string_view gives;

  /// One position's pair is set: why there is nothing to do, which is empty if there is, and the
  /// work.
  std::string (*device_obstacle)(const Device&) = nullptr;
  void (*on_device)(Device&, Caveats&) = nullptr;
  std::string (*host_obstacle)(const Host&) = nullptr;
  void (*on_host)(Host&, Caveats&) = nullptr;

  /// Empty if it runs.
  std::string reason_to_skip(const Device& device) const;
};

/// By level.
std::span<const Calculator> calculators();

}  // namespace opgauge::ascend
