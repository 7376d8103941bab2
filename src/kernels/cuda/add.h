#pragma once

#include "kernels/cuda/family.h"
#include "kernels/cuda/launch.h"
#include "ops/add_shape.h"

namespace opgauge::cuda {

std::vector<Instance> add_instances(DType dtype);
Family add_family(const KernelRequest& request, const AddShape& shape);
Launch add_launch(const KernelRequest& request, const AddShape& shape);

}  // namespace opgauge::cuda
