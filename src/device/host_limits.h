#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

// What this process may use, in a container too. `root` is where /proc and /sys are found.

namespace opgauge {

/// Bytes that can be allocated without swapping or being killed.
int64_t available_host_memory(const std::filesystem::path& root = "/");

/// How many CPUs' worth of time the control group allows, if it sets a limit.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace opgauge
