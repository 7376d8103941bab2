#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "base/clock.h"

namespace opgauge {

/// Memory that the coordinator and its workers all see.
class SharedMemory {
 public:
  virtual ~SharedMemory() = default;

  virtual std::span<std::byte> bytes() const = 0;

  /// What a worker inherits and hands to Device::attach.
  virtual int descriptor() const = 0;
};

/// The memory, clocks and synchronisation of whatever runs the kernels.
class Device {
 public:
  virtual ~Device() = default;

  virtual int64_t available_memory() const = 0;
  virtual std::unique_ptr<SharedMemory> allocate(int64_t bytes) = 0;
  virtual std::unique_ptr<SharedMemory> attach(int descriptor) = 0;

  /// Pushes the memory out of the device's caches.
  virtual void evict(std::span<const std::byte> memory) = 0;

  /// The queue that kernels launch on, where the device has one.
  virtual void* stream() const { return nullptr; }

  /// Waits for everything launched so far.
  virtual void synchronize() = 0;

  /// The device's time for the work between these two calls. Stopping waits for that work.
  virtual void start_timer() = 0;
  virtual Seconds stop_timer() = 0;

  /// The wall clock, for budgets and warm-up.
  virtual Seconds now() const = 0;
  virtual void wait(Seconds duration) = 0;

  /// Its clock rate over the nominal one, where it tells.
  virtual std::optional<double> clock_share() const { return std::nullopt; }
};

}  // namespace opgauge
