#pragma once

#include <span>

#include "base/settings.h"

namespace opgauge::cpu {

/// A native kernel, planned for one problem.
class Kernel {
 public:
  virtual ~Kernel() = default;

  /// Inputs and outputs are in the order of the operator's signature.
  virtual void run(std::span<const void* const> inputs, std::span<void* const> outputs) = 0;

  /// Every parameter as it was chosen. Given back, they reproduce this kernel.
  virtual Settings parameters() const = 0;
};

}  // namespace opgauge::cpu
