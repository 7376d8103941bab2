#pragma once

#include <string>

#include "model/tensile.h"
#include "tensile/targets.h"

namespace opgauge::tensile {

/// Checks each row of a CSV file of kernels. Throws InputError, naming the file and the line.
KernelVerdicts check_kernel_table(const std::string& path, const Platform& platform);

}  // namespace opgauge::tensile
