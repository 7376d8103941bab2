// libnvidia-ml.so.1. It has only readings. STAND_IN_BRAKES holds the reasons for a low clock.

#include <cstdint>
#include <string_view>

#include "base/files.h"
#include "machine.h"

namespace {

uint64_t brakes() {
  return std::stoull(opgauge::environment_variable("STAND_IN_BRAKES").value_or("0"));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int nvmlInit_v2() { return stand_in::enter(__func__); }

int nvmlDeviceGetHandleByUUID(const char* uuid, void** /*card*/) {
  return std::string_view(uuid) == "GPU-f0f1f2f3-f4f5-f6f7-f8f9-fafbfcfdfeff" ? 0 : 6;
}

int nvmlDeviceGetPowerUsage(void* /*card*/, unsigned* milliwatts) { return *milliwatts = 1, 0; }

/// At 300 W.
int nvmlDeviceGetTotalEnergyConsumption(void* /*card*/, uint64_t* millijoules) {
  return *millijoules = static_cast<uint64_t>(opgauge::monotonic_time().count() * 3e5), 0;
}

int nvmlDeviceGetUtilizationRates(void* /*card*/, unsigned* percent) { return *percent = 97, 0; }

int nvmlDeviceGetMemoryInfo(void* /*card*/, uint64_t* total_free_used) {
  total_free_used[2] = stand_in::bytes_in_use();
  return stand_in::enter(__func__);
}

int nvmlDeviceGetCurrentClocksEventReasons(void* /*card*/, uint64_t* reasons) {
  return *reasons = brakes(), 0;
}

int nvmlDeviceGetClockInfo(void* /*card*/, int /*clock*/, unsigned* megahertz) {
  return *megahertz = brakes() == 0 ? 2000 : 1600, 0;
}

int nvmlDeviceGetMaxClockInfo(void* /*card*/, int /*clock*/, unsigned* megahertz) {
  return *megahertz = 2000, 0;
}
}
// NOLINTEND(readability-identifier-naming)
