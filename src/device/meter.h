#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace opgauge {

/// A value, or why there is none.
struct Measured {
  std::optional<double> value;
  std::string reason;

  static Measured absent(std::string why) { return {std::nullopt, std::move(why)}; }
};

struct MeterSample {
  Measured watts;
  Measured busy_percent;
  std::optional<double> joules;  ///< A running total, which is more exact than any rate.

  static MeterSample absent(const std::string& why) {
    return {Measured::absent(why), Measured::absent(why)};
  }
};

/// Reads a device's counters. What is missing on this machine shows as a reason in its samples.
using Meter = std::function<MeterSample()>;

/// All CPU packages together. `root` is where /sys is found.
Meter rapl_meter(const std::filesystem::path& root = "/");

/// By UUID if that is not empty.
Meter nvml_meter(int index, const std::string& uuid);
Meter amd_smi_meter(int index);
Meter dcmi_meter(int index);

}  // namespace opgauge
