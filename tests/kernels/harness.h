#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "base/random.h"
#include "kernels/cpu/kernel.h"

namespace opgauge::cpu {

struct Target {
  std::string name;
  KernelSet kernels;
};

/// Every instruction set that this CPU has, and stand-ins for those that QEMU lacks. The sets with
/// pairs differ from their base only in a bfloat16 matmul.
std::vector<Target> all_targets(bool with_pairs = false);

class KernelTest : public testing::TestWithParam<Target> {
 protected:
  static const KernelSet& kernels() { return GetParam().kernels; }

  /// Runs the kernel twice on new values and compares all of it with the reference. Each tensor
  /// ends at a page that may not be touched. `specials` puts a few NaNs and infinities in the
  /// inputs.
  testing::AssertionResult is_right(std::string_view op, const std::string& shape, DType dtype,
                                    int threads, const Settings& parameters = {},
                                    bool specials = false);

  /// With specials. The first instance must also be the one that runs by default.
  testing::AssertionResult every_instance_is_right(std::string_view op, const std::string& shape,
                                                   DType dtype);

  bool coin() { return random_.below(2) == 1; }
  std::string number(int64_t least, int64_t most) {
    return std::to_string(random_.between(least, most));
  }
  template <typename Choices>
  auto one_of(const Choices& choices) {
    return choices[random_.below(std::ssize(choices))];
  }

  /// Mostly small, since that is where the edges are.
  std::string odd_size(int64_t most) {
    return number(1, one_of(std::array{int64_t{2}, most / 4 + 1, most}));
  }

  /// "2x1", or "1x3x2" for three axes.
  std::string per_axis(int rank, int64_t least, int64_t most) {
    std::string text = number(least, most);
    for (int axis = 1; axis < rank; ++axis) text += "x" + number(least, most);
    return text;
  }

  Random random_{2026};
};

inline std::string target_name(const testing::TestParamInfo<Target>& test) {
  return test.param.name;
}

}  // namespace opgauge::cpu
