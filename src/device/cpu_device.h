#pragma once

#include <vector>

#include "base/timer.h"
#include "device/device.h"

namespace opgauge {

class CpuDevice : public Device {
 public:
  explicit CpuDevice(Timer timer = Timer::kWall);

  int64_t available_memory() const override;
  std::unique_ptr<SharedMemory> allocate(int64_t bytes) override;
  std::unique_ptr<SharedMemory> attach(int descriptor) override;
  void evict(std::span<const std::byte> memory) override;
  void synchronize() override {}
  void start_timer() override;
  Seconds stop_timer() override;
  Seconds now() const override { return monotonic_time(); }
  void wait(Seconds duration) override;
  std::optional<double> clock_share() const override;

 private:
  std::chrono::nanoseconds read_timer() const;

  Timer timer_;
  std::vector<int> other_threads_;
  std::chrono::nanoseconds started_{0};
  Seconds timer_cost_{0};
};

}  // namespace opgauge
