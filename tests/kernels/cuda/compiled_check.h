#pragma once

#include <string>

#include "cases.h"
#include "kernels/cuda/nvrtc.h"

namespace opgauge::cuda {

/// The one that the product would find, or else that of the tests' Python environment. Throws
/// InputError if there is none.
const Nvrtc& nvrtc();

/// Empty if there is none.
std::string disassembler();

/// What NVRTC makes of a case for its card.
struct Build {
  Launch launch;
  std::string log;
  Resources resources;

  explicit Build(const Case& one);

  /// Empty if it compiled with no warning, stays in registers, and fits the card.
  std::string fault() const;

  /// Its instructions, one on a line.
  std::string disassembly() const;

 private:
  Card card_;
  std::string cubin_;
};

}  // namespace opgauge::cuda
