#pragma once

#include <array>
#include <span>

#include "device/gpu/driver.h"

namespace opgauge::gpu {

/// A compiled kernel on the GPU, and how it is launched. Every method throws DeviceError.
class Module {
 public:
  struct Geometry {
    std::array<uint32_t, 3> grid;
    uint32_t threads;
    uint32_t shared_bytes;  ///< Dynamic.
  };

  Module(const Driver& driver, const std::string& image, const std::string& entry,
         const Geometry& geometry);

  /// Each argument is an address.
  void launch(std::span<uint64_t> arguments, void* stream) const;

 private:
  const Driver& driver_;
  Geometry geometry_;
  Handle module_;
  void* kernel_ = nullptr;
};

}  // namespace opgauge::gpu
