#pragma once

#include <dlpack/dlpack.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "base/arithmetic.h"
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

/// What a driver or a vendor's library reported.
class DeviceError : public std::runtime_error {
 public:
  explicit DeviceError(const std::string& message, bool busy = false)
      : std::runtime_error(message), busy_(busy) {}

  /// Whether it may pass.
  bool is_busy() const { return busy_; }

 private:
  bool busy_;
};

/// The device went on working after a timing had ended.
class StrayWork : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The memory, clocks and synchronisation of whatever runs the kernels.
class Device {
 public:
  virtual ~Device() = default;

  virtual int64_t available_memory() const = 0;
  virtual std::unique_ptr<SharedMemory> allocate(int64_t bytes) = 0;
  virtual std::unique_ptr<SharedMemory> attach(int descriptor) = 0;

  /// Gives the address at which kernels see that memory. An accelerator makes a copy for them,
  /// which `upload` and `download` keep up to date.
  virtual std::byte* mirror(std::span<std::byte> memory) { return memory.data(); }
  virtual void upload(Range /*bytes*/) {}
  virtual void download(Range /*bytes*/) {}
  virtual DLDevice place() const { return {kDLCPU, 0}; }

  /// The mirror has these bytes only from the start of the next timing to its end, as the call's
  /// stream sees those. Work that runs beside that stream finds poison there.
  virtual void withhold(std::span<const Range> /*parts*/) {}

  /// How much of an accelerator's memory has been taken since `mirror`.
  virtual std::optional<int64_t> memory_taken() const { return std::nullopt; }

  /// Pushes the memory out of the device's caches.
  virtual void evict(std::span<const std::byte> memory) = 0;

  /// The queue that kernels launch on, where the device has one.
  virtual void* stream() const { return nullptr; }

  /// Waits for everything launched so far.
  virtual void synchronize() = 0;

  /// The device's time for the work between these two calls. Stopping waits for that work.
  virtual void start_timer() = 0;
  virtual Seconds stop_timer() = 0;

  /// The most calls that one timing may hold.
  virtual int64_t longest_queue() const { return INT64_MAX; }

  /// What a reader of the timings so far should know, if anything.
  virtual std::string remark() const { return ""; }

  /// The wall clock, for budgets and warm-up.
  virtual Seconds now() const = 0;
  virtual void wait(Seconds duration) = 0;

  /// Its clock rate over the nominal one, where it tells.
  virtual std::optional<double> clock_share() const { return std::nullopt; }
};

}  // namespace opgauge
