#include "device/gpu/module.h"

#include <vector>

namespace opgauge::gpu {

Module::Module(const Driver& driver, const std::string& image, const std::string& entry,
               const Geometry& geometry)
    : driver_(driver), geometry_(geometry) {
  void* module = nullptr;
  driver.call({"cuModuleLoadData", "hipModuleLoadData"}, &module, image.data());
  module_ = driver.own(module, {"cuModuleUnload", "hipModuleUnload"});
  driver.call({"cuModuleGetFunction", "hipModuleGetFunction"}, &kernel_, module, entry.c_str());
  if (driver.platform() != Platform::kCuda || geometry.shared_bytes == 0) return;
  // Without this, a kernel gets 48 KiB at most.
  constexpr int kMostDynamicSharedBytes = 8;
  driver.call({"cuFuncSetAttribute"}, kernel_, kMostDynamicSharedBytes, geometry.shared_bytes);
}

void Module::launch(std::span<uint64_t> arguments, void* stream) const {
  std::vector<void*> places;
  places.reserve(arguments.size());
  for (uint64_t& argument : arguments) places.push_back(&argument);
  const auto& [x, y, z] = geometry_.grid;
  driver_.call({"cuLaunchKernel", "hipModuleLaunchKernel"}, kernel_, x, y, z, geometry_.threads, 1U,
               1U, geometry_.shared_bytes, stream, places.data(), nullptr);
}

}  // namespace opgauge::gpu
