#include <nlohmann/json.hpp>

#include "base/process.h"
#include "base/text.h"
#include "device/meter.h"

// By way of its command: the library's structures change from one release to the next.

namespace opgauge {
namespace {

/// Releases differ in how deep a field lies, and in whether a number comes with its unit.
Measured find_number(const nlohmann::json& flat, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    for (const auto& [path, value] : flat.items()) {
      const bool matches = path.ends_with("/" + name) || path.ends_with("/" + name + "/value");
      if (matches && value.is_number()) return {value.get<double>()};
    }
  }
  return Measured::absent("amd-smi gives no " + names.front());
}

}  // namespace

Meter amd_smi_meter(const std::string& gpu) {
  return [gpu] {
    const CommandResult run = run_command(
        {{"amd-smi", "metric", "--gpu", gpu, "--usage", "--power", "--json"}}, Seconds(20));
    if (!run.succeeded) return MeterSample::absent("amd-smi: " + std::string(trim(run.output)));
    const auto report = nlohmann::json::parse(run.output, nullptr, false);
    if (report.is_discarded()) return MeterSample::absent("amd-smi printed no JSON");
    const nlohmann::json flat = report.flatten();
    return MeterSample{
        find_number(flat, {"socket_power", "current_socket_power", "average_socket_power"}),
        find_number(flat, {"gfx_activity"})};
  };
}

}  // namespace opgauge
