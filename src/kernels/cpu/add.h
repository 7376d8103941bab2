#pragma once

#include <memory>

#include "kernels/cpu/kernel.h"
#include "ops/add_shape.h"

namespace opgauge::cpu {

std::unique_ptr<Kernel> make_add(const KernelRequest& request, const AddShape& shape);
Family add_family(const KernelRequest& request, const AddShape& shape);

}  // namespace opgauge::cpu
