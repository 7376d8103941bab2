#pragma once

#include <memory>

#include "kernels/cpu/kernel.h"
#include "kernels/cpu/window/job.h"

namespace opgauge::cpu {

std::unique_ptr<Kernel> make_windows(const KernelRequest& request, const WindowJob& job);
Family window_family(const KernelRequest& request, const WindowJob& job);

}  // namespace opgauge::cpu
