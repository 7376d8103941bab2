#pragma once

#include <memory>

#include "kernels/cpu/kernel.h"
#include "ops/matmul_shape.h"

namespace opgauge::cpu {

std::unique_ptr<Kernel> make_matmul(const KernelRequest& request, const MatmulShape& shape);
Family matmul_family(const KernelRequest& request, const MatmulShape& shape);

}  // namespace opgauge::cpu
