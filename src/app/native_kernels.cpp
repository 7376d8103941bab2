#include "app/native_kernels.h"

#include "app/gpu.h"
#include "base/error.h"
#include "kernels/cpu/native.h"
#include "kernels/cpu/tunables.h"
#include "kernels/cuda/native.h"
#include "measure/fault.h"

namespace opgauge {

NativeKernels::NativeKernels(const DeviceOptions& device, int threads) : threads_(threads) {
  try {
    if (const auto gpu = gpu_for_plugin("native", device)) {
      card_ = {gpu->capability, gpu->multiprocessors, gpu->shared_bytes};
    }
  } catch (const Fault& fault) {
    throw InputError(std::string("native ") + fault.what());
  }
}

template <typename Ask>
auto NativeKernels::ask_device(const Signature& signature, const Settings& parameters,
                               const Ask& ask) const {
  if (card_) {
    return ask(signature.op, signature.shape,
               cuda::KernelRequest{*card_, signature.dtype, parameters});
  }
  return ask(
      signature.op, signature.shape,
      cpu::KernelRequest{cpu::kernels_for(selected_isa()), signature.dtype, threads_, parameters});
}

Settings NativeKernels::plan_for(const Signature& signature, const Settings& parameters) const {
  return ask_device(signature, parameters,
                    [](const auto&... problem) { return family_of(problem...).chosen; });
}

std::vector<std::vector<Settings>> NativeKernels::tunables_of(const Signature& signature,
                                                              const Settings& parameters) const {
  return ask_device(signature, parameters, [](const auto&... problem) {
    using cpu::tunables_of, cuda::tunables_of;
    return tunables_of(problem...);
  });
}

std::vector<NativeKernels::Instance> NativeKernels::instances_of(const Signature& signature) const {
  if (card_ && !cuda::why_unsupported(signature.op, signature.dtype, *card_).empty()) return {};
  return ask_device(signature, {}, [](const auto&... problem) {
    using cpu::instances_of, cuda::instances_of;
    std::vector<Instance> instances;
    for (const auto& one : instances_of(problem...)) {
      instances.push_back({one.name(), one.block_shape()});
    }
    return instances;
  });
}

}  // namespace opgauge
