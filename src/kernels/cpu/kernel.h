#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "kernels/cpu/kernel_set.h"

namespace opgauge::cpu {

/// What a kernel is planned from, besides its shape. Parameters that are not given are chosen; one
/// that is unknown or cannot work is an InputError.
struct KernelRequest {
  const KernelSet& kernels;
  DType dtype;
  int threads = 1;
  Settings parameters;
};

/// A way to compute an operator, with its block shape fixed.
struct Instance {
  std::string method;
  int64_t rows;  ///< The block of results that it keeps in registers.
  int64_t columns;
  Settings parameters;  ///< Those that select it.

  std::string block_shape() const { return std::to_string(rows) + "x" + std::to_string(columns); }
  std::string name() const { return method + "_" + block_shape(); }
};

/// The instances that apply to one problem, and the parameters that it would be run with.
struct Family {
  std::vector<Instance> instances;
  Settings chosen;
  std::map<std::string, int64_t> extents;  ///< What each block size or thread count divides.
};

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
