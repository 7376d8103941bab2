#pragma once

#include <memory>

#include "kernels/cpu/kernel.h"
#include "kernels/cpu/kernel_set.h"
#include "tensor/shape.h"

namespace opgauge::cpu {

/// Throws InputError for a parameter that is unknown or out of range.
std::unique_ptr<Kernel> make_add(const KernelSet& kernels, const Shape& a, const Shape& b,
                                 DType dtype, int threads, const Settings& parameters);

}  // namespace opgauge::cpu
