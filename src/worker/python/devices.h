#pragma once

#include <optional>

#include "device/gpu/stopwatch.h"
#include "worker/python/guest.h"

namespace opgauge::python {

/// The CPU, with Python's other threads let run during a wait.
class InterpreterDevice : public CpuDevice {
 public:
  using CpuDevice::CpuDevice;

  void wait(Seconds duration) override;
};

/// An accelerator whose memory is torch's. A CUDA or HIP GPU is timed by the same stopwatch as a
/// plugin, and any other by torch's events.
class TorchDevice : public InterpreterDevice {
 public:
  TorchDevice(const PythonGuest& guest, Timer timer)
      : InterpreterDevice(timer), guest_(guest), timer_(timer) {}

  /// Once Python has made its mirror.
  void find_driver();

  void withhold(std::span<const Range> parts) override;
  void evict(std::span<const std::byte> memory) override;
  void synchronize() override { guest_.invoke("synchronize", "()"); }
  void start_timer() override;
  Seconds stop_timer() override;
  int64_t longest_queue() const override;
  std::string remark() const override { return stopwatch_ ? stopwatch_->remark() : ""; }

 private:
  const PythonGuest& guest_;
  Timer timer_;
  bool must_flush_ = false;
  std::unique_ptr<gpu::Driver> driver_;
  std::optional<gpu::Stopwatch> stopwatch_;
  std::byte* mirror_ = nullptr;
};

}  // namespace opgauge::python
