#pragma once

#include <string_view>
#include <vector>

#include "kernels/cuda/family.h"
#include "kernels/cuda/launch.h"

// The native CUDA kernels, by an operator's name and its shape as text. Nothing here calls the
// driver. Whatever is invalid, or has no kernel, is an InputError.

namespace opgauge::cuda {

/// The operators that have one.
std::vector<std::string_view> native_operators();

/// Why no kernel takes this operator and type on this card. Empty if one does, for every shape.
std::string why_unsupported(std::string_view op, DType dtype, const Card& card);

/// The parameter `instance` stands for those of the instance of that name.
Launch plan_launch(std::string_view op, std::string_view shape, const KernelRequest& request);

Family family_of(std::string_view op, std::string_view shape, const KernelRequest& request);

/// The instances that apply. The first is the one that would run with the request's parameters, if
/// any is.
std::vector<Instance> instances_of(std::string_view op, std::string_view shape,
                                   const KernelRequest& request);

/// Every instance for inputs of that type, whatever the shape.
std::vector<Instance> all_instances(std::string_view op, DType dtype);

/// What is worth trying for one problem, with what the kernel would choose itself. Some mixtures
/// cannot run, and some come to the same plan: `family_of` tells.
std::vector<Alternatives> tunables_of(std::string_view op, std::string_view shape,
                                      const KernelRequest& request);

}  // namespace opgauge::cuda
