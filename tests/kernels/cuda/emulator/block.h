#pragma once

#include <functional>
#include <vector>

#include "kernels/cuda/launch.h"
#include "machine.h"

namespace opgauge::cuda {

/// A stretch of global memory.
struct Region {
  std::byte* data = nullptr;
  int64_t bytes = 0;
  std::function<void(int64_t offset, int bytes)> watch;  ///< If set, told before each access.
};

/// All that a kernel may touch: it reads the inputs, writes the outputs, and does both to scratch.
struct GlobalMemory {
  std::vector<Region> inputs;
  std::vector<Region> outputs;
  Region scratch;
};

/// Runs one block of the grid to its end, with `thread` as the kernel. Throws Fault.
void run_block(const Launch& launch, int64_t index, const GlobalMemory& memory,
               const std::function<void(Machine&)>& thread);

}  // namespace opgauge::cuda
