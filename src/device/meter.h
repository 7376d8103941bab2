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

struct ClockSample {
  double share = 1;    ///< Of the top clock rate.
  std::string brakes;  ///< What holds it down, such as "its power cap". Empty if nothing does.
};

/// Gives nothing for a device that is idle, or does not tell.
using ClockMeter = std::function<std::optional<ClockSample>()>;

/// By UUID if that is not empty.
Meter nvml_meter(int index, const std::string& uuid);
ClockMeter nvml_clock_meter(int index, const std::string& uuid);
std::optional<int64_t> nvml_memory_in_use(int index, const std::string& uuid);

/// `gpu` is a number or a PCI address.
Meter amd_smi_meter(const std::string& gpu);
Meter dcmi_meter(int index);

}  // namespace opgauge
