#pragma once

#include <memory>

#include "kernels/cpu/kernel.h"
#include "ops/conv_shape.h"

namespace opgauge::cpu {

std::unique_ptr<Kernel> make_conv(const KernelRequest& request, const ConvShape& shape);
Family conv_family(const KernelRequest& request, const ConvShape& shape);

}  // namespace opgauge::cpu
