#pragma once

#include <memory>
#include <string_view>

#include "kernels/cpu/kernel.h"

// The native kernels of all operators, by an operator's name and its shape as text.

namespace opgauge::cpu {

/// The operators that have one.
std::vector<std::string_view> native_operators();

/// The parameter `instance` stands for those of the instance of that name.
std::unique_ptr<Kernel> make_kernel(std::string_view op, std::string_view shape,
                                    KernelRequest request);

/// Plans the kernel without making it.
Family family_of(std::string_view op, std::string_view shape, const KernelRequest& request);

/// The instances that apply. The first is the one that would run with the request's parameters, if
/// any is.
std::vector<Instance> instances_of(std::string_view op, std::string_view shape,
                                   const KernelRequest& request);

}  // namespace opgauge::cpu
