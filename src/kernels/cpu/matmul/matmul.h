#pragma once

#include <memory>

#include "kernels/cpu/kernel.h"
#include "kernels/cpu/kernel_set.h"
#include "ops/matmul_shape.h"

namespace opgauge::cpu {

/// Throws InputError for a parameter that is unknown or cannot work.
std::unique_ptr<Kernel> make_matmul(const KernelSet& kernels, const MatmulShape& shape, DType dtype,
                                    int threads, const Settings& parameters);

}  // namespace opgauge::cpu
