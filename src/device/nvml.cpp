#include <array>

#include "device/meter.h"
#include "device/vendor_library.h"

namespace opgauge {

Meter nvml_meter(int index, const std::string& uuid) {
  VendorLibrary nvml({"libnvidia-ml.so.1"});
  void* card = nullptr;
  // CUDA and NVML may number the cards differently.
  const bool found =
      nvml.call("nvmlInit_v2") &&
      ((!uuid.empty() && nvml.call("nvmlDeviceGetHandleByUUID", ("GPU-" + uuid).c_str(), &card)) ||
       nvml.call("nvmlDeviceGetHandleByIndex_v2", static_cast<unsigned>(index), &card));
  return [nvml, card, found]() mutable {
    const auto missing = [&] { return Measured::absent("NVML: " + nvml.problem()); };
    if (!found) return MeterSample{missing(), missing()};
    unsigned milliwatts = 0;
    std::array<unsigned, 2> percent{};  // Of the cores, and of the memory.
    unsigned long long millijoules = 0;
    return MeterSample{
        nvml.call("nvmlDeviceGetPowerUsage", card, &milliwatts) ? Measured{milliwatts * 1e-3}
                                                                : missing(),
        nvml.call("nvmlDeviceGetUtilizationRates", card, percent.data()) ? Measured{percent[0]}
                                                                         : missing(),
        nvml.call("nvmlDeviceGetTotalEnergyConsumption", card, &millijoules)
            ? std::optional(static_cast<double>(millijoules) * 1e-3)
            : std::nullopt};
  };
}

}  // namespace opgauge
