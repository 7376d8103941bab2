#pragma once

#include <memory>

#include "device/gpu/driver.h"

namespace opgauge::gpu {

/// Holds a stream still while work is queued on it, so that the work then runs without a gap. A
/// call that waits for its stream would wait for ever, so the gate gives way by itself after a
/// while.
class Gate {
 public:
  Gate(const Driver& driver, void* stream);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { open(); }

  /// False if it had already given way.
  bool open();

 private:
  struct Latch;
  static void hold(void* latch);

  std::shared_ptr<Latch> latch_;
};

}  // namespace opgauge::gpu
