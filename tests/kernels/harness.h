#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "kernels/cpu/kernel.h"
#include "kernels/cpu/kernel_set.h"
#include "ops/problem.h"

namespace opgauge::cpu {

struct Target {
  std::string name;
  KernelSet kernels;
};

/// Every instruction set that this CPU has, and stand-ins for those that QEMU lacks.
std::vector<Target> all_targets();

class KernelTest : public testing::TestWithParam<Target> {
 protected:
  static const KernelSet& kernels() { return GetParam().kernels; }
};

inline std::string target_name(const testing::TestParamInfo<Target>& test) {
  return test.param.name;
}

/// Runs the kernel twice on new values and compares all of it with the reference. Each tensor ends
/// at a page that may not be touched. `specials` puts a few NaNs and infinities in the inputs.
testing::AssertionResult matches_reference(Kernel& kernel, const Problem& problem, uint64_t seed,
                                           bool specials = false);

}  // namespace opgauge::cpu
