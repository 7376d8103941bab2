#include <algorithm>
#include <array>

#include "base/text.h"
#include "device/meter.h"
#include "device/vendor_library.h"

// Only readings are taken: nothing here changes a card's clocks or settings.

namespace opgauge {
namespace {

class Card {
 public:
  Card(int index, const std::string& uuid)
      // CUDA and NVML may number the cards differently.
      : found_(
            nvml_.call("nvmlInit_v2") &&
            ((!uuid.empty() &&
              nvml_.call("nvmlDeviceGetHandleByUUID", ("GPU-" + uuid).c_str(), &handle_)) ||
             nvml_.call("nvmlDeviceGetHandleByIndex_v2", static_cast<unsigned>(index), &handle_))) {
  }

  template <typename... Arguments>
  bool read(const char* function, Arguments... arguments) {
    return found_ && nvml_.call(function, handle_, arguments...);
  }

  Measured missing() const { return Measured::absent("NVML: " + nvml_.problem()); }

 private:
  VendorLibrary nvml_{"libnvidia-ml.so.1"};
  void* handle_ = nullptr;
  bool found_;
};

struct Brake {
  uint64_t reasons;
  const char* name;
};

constexpr uint64_t kIdle = 0x1;
constexpr std::array<Brake, 3> kBrakes{
    {{0x4, "its power cap"}, {0x20 | 0x40, "heat"}, {0x8 | 0x80, "a hardware slowdown"}}};

}  // namespace

Meter nvml_meter(int index, const std::string& uuid) {
  return [card = Card(index, uuid)]() mutable {
    unsigned milliwatts = 0;
    std::array<unsigned, 2> percent{};  // Of the cores, and of the memory.
    uint64_t millijoules = 0;
    return MeterSample{
        card.read("nvmlDeviceGetPowerUsage", &milliwatts) ? Measured{milliwatts * 1e-3}
                                                          : card.missing(),
        card.read("nvmlDeviceGetUtilizationRates", percent.data()) ? Measured{percent[0]}
                                                                   : card.missing(),
        card.read("nvmlDeviceGetTotalEnergyConsumption", &millijoules)
            ? std::optional(static_cast<double>(millijoules) * 1e-3)
            : std::nullopt};
  };
}

ClockMeter nvml_clock_meter(int index, const std::string& uuid) {
  return [card = Card(index, uuid)]() mutable -> std::optional<ClockSample> {
    constexpr int kMultiprocessorClock = 1;
    unsigned now = 0;
    unsigned top = 0;
    uint64_t reasons = 0;
    if (!card.read("nvmlDeviceGetCurrentClocksEventReasons", &reasons)) {
      card.read("nvmlDeviceGetCurrentClocksThrottleReasons", &reasons);  // Before driver 535.
    }
    if (reasons == kIdle || !card.read("nvmlDeviceGetClockInfo", kMultiprocessorClock, &now) ||
        !card.read("nvmlDeviceGetMaxClockInfo", kMultiprocessorClock, &top) || top == 0) {
      return std::nullopt;
    }
    std::vector<std::string> brakes;
    for (const Brake& brake : kBrakes) {
      if ((reasons & brake.reasons) != 0) brakes.emplace_back(brake.name);
    }
    return ClockSample{1.0 * now / top, join_with_and(brakes)};
  };
}

std::optional<int64_t> nvml_memory_in_use(int index, const std::string& uuid) {
  std::array<int64_t, 3> bytes{};  // In all, free, and used.
  if (!Card(index, uuid).read("nvmlDeviceGetMemoryInfo", bytes.data())) return std::nullopt;
  return bytes[2];
}

}  // namespace opgauge
