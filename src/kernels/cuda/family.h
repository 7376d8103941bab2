#pragma once

#include <string>
#include <vector>

#include "base/settings.h"
#include "kernels/cuda/card.h"
#include "tensor/dtype.h"

namespace opgauge::cuda {

/// What a kernel is planned from, besides its shape. Parameters that are not given are chosen; one
/// that is unknown or cannot work is an InputError.
struct KernelRequest {
  Card card;
  DType dtype = DType::kFloat32;
  Settings parameters;
  int64_t alignment = 16;  ///< Divides every tensor's address. More than 16 gains nothing.
};

/// A way to compute an operator, with its block shape fixed.
struct Instance {
  std::string method;
  std::string tiles;    ///< "128x256"; for pooling, Composable Kernel's four pairs.
  Settings parameters;  ///< Those that select it.

  std::string block_shape() const { return tiles; }
  std::string name() const { return method + "_" + tiles; }
};

/// Parameters that change together, as the alternatives for all of them.
using Alternatives = std::vector<Settings>;

/// The instances that apply to one problem, and the parameters that it would be run with.
struct Family {
  std::vector<Instance> instances;
  Settings chosen;
  std::vector<Alternatives> others;  ///< Worth trying for the parameters that no instance sets.
};

}  // namespace opgauge::cuda
