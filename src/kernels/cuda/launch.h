#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "kernels/cuda/card.h"

namespace opgauge::cuda {

/// All that a compiler needs. The problem's sizes are among the macros.
struct Program {
  std::string source;  ///< It includes nothing.
  Settings macros;
  std::string entry;  ///< Not mangled.

  /// The source with its macros defined. Equal texts make equal kernels.
  std::string text() const;
};

/// One call of an operator is one launch.
struct Launch {
  Program program;
  std::array<uint32_t, 3> grid{1, 1, 1};
  uint32_t threads = 0;      ///< Of a block, all along x.
  int64_t shared_bytes = 0;  ///< Dynamic. Above 48 KiB the function must opt in to it.

  /// Zeroed once, before the first launch. Launches that share it must not overlap.
  int64_t scratch_bytes = 0;

  int64_t alignment = 1;  ///< That the tensors were promised to have.
  Settings parameters;    ///< Each as it was chosen. Given back, they reproduce this launch.

  /// The kernel's arguments, each a device address. Tensors are in the order of the operator's
  /// signature. Throws InputError for one that lacks the alignment.
  std::vector<uint64_t> arguments(std::span<const uint64_t> inputs,
                                  std::span<const uint64_t> outputs, uint64_t scratch) const;
};

}  // namespace opgauge::cuda
