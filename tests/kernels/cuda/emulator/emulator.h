#pragma once

#include <span>

#include "block.h"

namespace opgauge::cuda {

/// A kernel's own source, compiled for the host. An overflow, or an index outside an array of
/// registers, ends the process with a trap.
class Emulator {
 public:
  explicit Emulator(Launch launch);

  /// Runs these blocks, each to its end before the next, as a card with room for only one might.
  /// Throws Fault.
  void run(const GlobalMemory& memory, std::span<const int64_t> blocks) const;

 private:
  Launch launch_;
  void* library_;
};

}  // namespace opgauge::cuda
