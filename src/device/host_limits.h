#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string_view>

// What this process may use, in a container too. `root` is where /proc and /sys are found.

namespace opgauge {

/// Bytes that can be allocated without swapping or being killed.
int64_t available_host_memory(const std::filesystem::path& root = "/");

/// How many CPUs' worth of time the control group allows, if it sets a limit.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

/// A CPU's clock rate over its nominal one, if the system tells both.
std::optional<double> cpu_clock_share(int cpu, const std::filesystem::path& root = "/");

/// The number that follows `key` at the start of a line.
std::optional<int64_t> number_in(const std::filesystem::path& file, std::string_view key = "");

}  // namespace opgauge
