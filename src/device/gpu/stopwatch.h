#pragma once

#include <optional>
#include <vector>

#include "base/timer.h"
#include "device/cpu_device.h"
#include "device/gpu/gate.h"

namespace opgauge::gpu {

/// Times the work that is queued on a stream, as docs/gpu.md describes. The whole GPU is idle
/// before each timing and after it. Every method throws DeviceError.
class Stopwatch {
 public:
  /// A driver's queue holds about a thousand launches, and a call may make several.
  static constexpr int64_t kLongestQueue = 32;

  Stopwatch(const Driver& driver, void* stream, Timer timer);

  // For the next timing alone.
  void flush_first() { must_flush_ = true; }
  void withhold(std::byte* memory, std::span<const Range> parts);

  void start();

  /// Throws StrayWork if other streams have outlasted this one several times in a row.
  Seconds stop();

  std::string remark() const;

 private:
  /// Bytes that are kept aside, and have poison in their place.
  struct Withheld {
    std::span<std::byte> place;
    Handle copy;
  };

  void flush();
  void poison_withheld() const;
  void restore_withheld() const;
  void open_gate();
  Seconds time_to_drain() const;
  Seconds charge_for(Seconds drain, Seconds by_events);

  const Driver& driver_;
  void* stream_;
  Timer timer_;
  CpuDevice host_clock_;
  Handle started_;
  Handle stopped_;
  Handle flush_buffer_;
  int64_t flush_bytes_ = 0;
  bool must_flush_ = false;
  std::vector<Withheld> withheld_;

  std::optional<Gate> gate_;
  int gates_forced_ = 0;      ///< In a row.
  int64_t ungated_left_ = 0;  ///< Timings until the gate is tried again.

  Seconds last_drain_{0};
  std::optional<Seconds> idle_drain_;
  int strikes_ = 0;
};

}  // namespace opgauge::gpu
