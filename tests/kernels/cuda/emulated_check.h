#pragma once

#include <string>

#include "cases.h"

// Kernels in the emulator against the operators' references. Each gives the first thing that is
// wrong, or else an empty text.

namespace opgauge::cuda {

/// Runs every block, in shuffled orders and on new values each time, with the same scratch memory.
/// Each output must be written once, and come out the same to the bit in any order of the blocks.
std::string check_emulated(const Case& one);
std::string check_emulated(const Case& one, const Launch& launch);

/// For tensors too large to fill. Runs the grid's last blocks, which must write the last element.
std::string check_last_blocks(const Case& one, int64_t blocks);

}  // namespace opgauge::cuda
