#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace opgauge {

/// What can be measured of an implementation besides the race.
enum class Gauge : uint8_t { kTime, kThroughput, kMemory, kPower, kCpuBusy, kNpuBusy, kGpuBusy };

inline constexpr std::array<std::string_view, 7> kGaugeNames{
    "execution_time_ms",      "throughput_ops_per_sec",  "memory_usage_mb",
    "power_consumption_w",    "cpu_utilization_percent", "npu_utilization_percent",
    "gpu_utilization_percent"};

constexpr std::string_view name_of(Gauge gauge) { return kGaugeNames[static_cast<size_t>(gauge)]; }

struct Reading {
  Gauge gauge;
  std::optional<double> value;
  std::string reason;  ///< Why there is no value.
};

}  // namespace opgauge
