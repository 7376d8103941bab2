#include <vector>

#include "base/files.h"
#include "device/host_limits.h"
#include "device/meter.h"

namespace opgauge {
namespace {

namespace fs = std::filesystem;

struct Package {
  fs::path folder;
  std::optional<int64_t> microjoules;
};

/// Not their parts, nor the zones that count the same energy again.
std::vector<Package> find_packages(const fs::path& powercap) {
  std::vector<Package> packages;
  std::error_code error;
  for (const auto& zone : fs::directory_iterator(powercap, error)) {
    if (zone.path().filename().native().starts_with("intel-rapl:") &&
        read_file(zone.path() / "name").value_or("").starts_with("package")) {
      packages.push_back({zone.path()});
    }
  }
  return packages;
}

}  // namespace

Meter rapl_meter(const fs::path& root) {
  return [packages = find_packages(root / "sys/class/powercap"), total = 0.0]() mutable {
    MeterSample sample{Measured::absent("RAPL: this machine has no energy counters"),
                       Measured::absent("the device is the CPU; see cpu_utilization_percent")};
    if (packages.empty()) return sample;
    for (Package& package : packages) {
      const auto now = number_in(package.folder / "energy_uj");
      if (!now) {
        sample.watts.reason = "RAPL: only root may read the energy counters";
        return sample;
      }
      int64_t used = *now - package.microjoules.value_or(*now);
      if (used < 0) used += number_in(package.folder / "max_energy_range_uj").value_or(-used);
      total += static_cast<double>(used) * 1e-6;
      package.microjoules = now;
    }
    sample.watts.reason = "RAPL: the energy counters stand still";
    sample.joules = total;
    return sample;
  };
}

}  // namespace opgauge
