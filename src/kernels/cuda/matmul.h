#pragma once

#include "kernels/cuda/family.h"
#include "kernels/cuda/launch.h"
#include "ops/matmul_shape.h"

namespace opgauge::cuda {

std::vector<Instance> matmul_instances(DType dtype);
Family matmul_family(const KernelRequest& request, const MatmulShape& shape);
Launch matmul_launch(const KernelRequest& request, const MatmulShape& shape);

}  // namespace opgauge::cuda
