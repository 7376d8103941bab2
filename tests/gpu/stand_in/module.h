#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>

namespace opgauge::cuda {
class Emulator;
}

namespace stand_in {

/// "source" for what the stand-in NVRTC made, and "sm_90" or the like for a real cubin.
std::string describe_image(const void* image);

/// A native kernel. Its source runs in the kernels' emulator; a real cubin does nothing.
class Module {
 public:
  explicit Module(const void* image);

  void launch(std::array<uint32_t, 3> grid, uint32_t threads, uint32_t shared_bytes,
              void** arguments, void* stream);

  std::string entry;
  uint32_t most_shared_bytes = 48 << 10;

 private:
  std::string source_;
  std::shared_ptr<opgauge::cuda::Emulator> emulator_;
};

}  // namespace stand_in
