#pragma once

#include "device/gpu/stopwatch.h"

namespace opgauge::gpu {

/// A CUDA or HIP GPU. What it shares with the coordinator is host memory, of which its kernels see
/// a mirror. Every method throws DeviceError.
class GpuDevice : public CpuDevice {
 public:
  struct Options {
    Timer timer = Timer::kEvents;
    bool pins_memory = false;
    bool meters_memory = false;
  };

  /// `name` is as the Driver takes it.
  GpuDevice(std::string_view name, const Options& options);

  std::byte* mirror(std::span<std::byte> memory) override;
  void upload(Range bytes) override;
  void download(Range bytes) override;
  DLDevice place() const override { return driver_.place(); }
  void withhold(std::span<const Range> parts) override;
  std::optional<int64_t> memory_taken() const override;

  void evict(std::span<const std::byte> /*memory*/) override { stopwatch_.flush_first(); }
  void* stream() const override { return stream_.get(); }
  void synchronize() override { driver_.synchronize(); }
  void start_timer() override { stopwatch_.start(); }
  Seconds stop_timer() override { return stopwatch_.stop(); }
  int64_t longest_queue() const override { return Stopwatch::kLongestQueue; }
  std::string remark() const override { return stopwatch_.remark(); }

 private:
  int64_t memory_in_use() const;

  Options options_;
  Driver driver_;
  Handle stream_;
  Stopwatch stopwatch_;
  std::span<std::byte> host_;
  Handle pinning_;
  Handle mirror_;
  int64_t memory_at_start_ = 0;
};

}  // namespace opgauge::gpu
