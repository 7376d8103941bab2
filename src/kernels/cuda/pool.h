#pragma once

#include "kernels/cuda/family.h"
#include "kernels/cuda/launch.h"
#include "ops/pool_shape.h"

namespace opgauge::cuda {

std::vector<Instance> pool_instances(DType dtype);
Family pool_family(const KernelRequest& request, const PoolShape& shape);
Launch pool_launch(const KernelRequest& request, const PoolShape& shape);

}  // namespace opgauge::cuda
