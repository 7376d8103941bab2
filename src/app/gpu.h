#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "base/settings.h"
#include "device/gpu/facts.h"
#include "model/compare_request.h"

// What the coordinator knows of a CUDA or HIP GPU. Only workers load its driver.

namespace opgauge {

/// Whether it is "cuda" or "hip", and not one that only torch reaches.
bool is_gpu(const DeviceOptions& device);

/// Asks a worker, once for each name. Throws a Fault of one line that says what is missing.
gpu::Facts find_gpu(const DeviceOptions& device);

/// Whether a built-in back end runs only on a GPU.
bool is_gpu_backend(const std::string& name);

/// The GPU that a plugin is to run on, if it is one. Throws a Fault if it cannot run on this
/// device.
std::optional<gpu::Facts> gpu_for_plugin(const std::string& what, const DeviceOptions& device);

/// The name of a built-in back end's plugin, without ".so".
std::string plugin_name(const std::string& backend, bool on_gpu);

/// Where a GPU's worker finds vendors' libraries, and keeps compiled kernels.
Settings gpu_variables(const std::vector<std::string>& interpreters);

}  // namespace opgauge
