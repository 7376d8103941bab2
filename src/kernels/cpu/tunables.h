#pragma once

#include <string_view>
#include <vector>

#include "kernels/cpu/kernel.h"

namespace opgauge::cpu {

/// Parameters that change together, as the alternatives for all of them.
using Alternatives = std::vector<Settings>;

/// What is worth trying for one problem, with what the kernel would choose itself. Some mixtures
/// cannot run, and some come to the same plan: `family_of` tells.
std::vector<Alternatives> tunables_of(std::string_view op, std::string_view shape,
                                      const KernelRequest& request);

}  // namespace opgauge::cpu
