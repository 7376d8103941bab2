#pragma once

#include <optional>
#include <vector>

#include "kernels/cuda/card.h"
#include "model/compare_request.h"
#include "ops/problem.h"

namespace opgauge {

/// Plans the native kernels of a CPU or of a CUDA GPU, without running them. Whatever is invalid,
/// or has no kernel, is an InputError.
class NativeKernels {
 public:
  struct Instance {
    std::string name;
    std::string block_shape;
  };

  NativeKernels(const DeviceOptions& device, int threads);

  /// Every parameter as the kernel would run with these.
  Settings plan_for(const Signature& signature, const Settings& parameters) const;

  /// Groups of parameters that change together, each as its alternatives.
  std::vector<std::vector<Settings>> tunables_of(const Signature& signature,
                                                 const Settings& parameters) const;

  /// The kernel's own choice is the first. None if the device has no kernel for the problem.
  std::vector<Instance> instances_of(const Signature& signature) const;

 private:
  /// Calls `ask` with the operator, the shape and the device's own kind of request.
  template <typename Ask>
  auto ask_device(const Signature& signature, const Settings& parameters, const Ask& ask) const;

  int threads_;
  std::optional<cuda::Card> card_;
};

}  // namespace opgauge
