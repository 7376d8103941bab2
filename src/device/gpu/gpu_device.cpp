#include "device/gpu/gpu_device.h"

#include "device/gpu/facts.h"
#include "device/meter.h"

namespace opgauge::gpu {
namespace {

Handle first_stream_of(const Driver& driver) {
  driver.activate();
  return driver.make_stream();
}

}  // namespace

GpuDevice::GpuDevice(std::string_view name, const Options& options)
    : options_(options),
      driver_(name),
      stream_(first_stream_of(driver_)),
      stopwatch_(driver_, stream_.get(), options.timer) {}

std::byte* GpuDevice::mirror(std::span<std::byte> memory) {
  host_ = memory;
  if (options_.pins_memory) pinning_ = driver_.pin(memory);
  mirror_ = driver_.allocate(std::ssize(memory));
  driver_.upload(address_of(mirror_), memory);
  if (options_.meters_memory) memory_at_start_ = memory_in_use();
  return address_of(mirror_);
}

void GpuDevice::upload(Range bytes) {
  driver_.upload(address_of(mirror_) + bytes.begin, host_.subspan(bytes.begin, bytes.size()));
}

void GpuDevice::download(Range bytes) {
  driver_.download(host_.subspan(bytes.begin, bytes.size()), address_of(mirror_) + bytes.begin);
}

void GpuDevice::withhold(std::span<const Range> parts) {
  stopwatch_.withhold(address_of(mirror_), parts);
}

std::optional<int64_t> GpuDevice::memory_taken() const {
  return options_.meters_memory ? memory_in_use() - memory_at_start_ : 0;
}

int64_t GpuDevice::memory_in_use() const {
  const Facts facts = facts_of(driver_);
  const auto by_nvml = facts.is_hip ? std::nullopt : nvml_memory_in_use(facts.index, facts.uuid);
  return by_nvml ? *by_nvml : driver_.memory_in_use();
}

}  // namespace opgauge::gpu
