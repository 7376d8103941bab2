#pragma once

#include "device/device.h"

namespace opgauge {

class CpuDevice : public Device {
 public:
  CpuDevice();

  int64_t available_memory() const override;
  std::unique_ptr<SharedMemory> allocate(int64_t bytes) override;
  std::unique_ptr<SharedMemory> attach(int descriptor) override;
  void evict(std::span<const std::byte> memory) override;
  void synchronize() override {}
  void start_timer() override;
  Seconds stop_timer() override;
  Seconds now() const override { return monotonic_time(); }

 private:
  std::chrono::steady_clock::time_point started_;
  Seconds timer_cost_{0};
};

}  // namespace opgauge
