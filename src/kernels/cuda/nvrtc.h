#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "device/vendor_library.h"
#include "kernels/cuda/launch.h"

namespace opgauge::cuda {

/// What the assembler says that a kernel takes.
struct Resources {
  int registers = 0;    ///< Of each thread. 0 if the log does not say.
  int stack_bytes = 0;  ///< Spills, and arrays that did not stay in registers.
  int spill_bytes = 0;  ///< Stores and loads.

  static Resources from_log(const std::string& log);
};

struct Compiled {
  std::string cubin;  ///< Empty if it failed.
  std::string log;    ///< The compiler's words.
};

/// NVIDIA's run-time compiler. It needs no driver.
class Nvrtc {
 public:
  /// Takes the file that OPGAUGE_NVRTC names. Or else it looks where the dynamic loader does, in
  /// the CUDA toolkit, and among NVIDIA's wheels in `prefixes` and the active Python environment.
  /// A driver cannot load what a later major version made, so pass its own as `newest_major`.
  /// Throws InputError, of one line, if there is none.
  explicit Nvrtc(const std::vector<std::filesystem::path>& prefixes = {}, int newest_major = 13);

  /// "13.0".
  const std::string& version() const { return version_; }

  /// What `compile` passes, for a card of that compute capability, whatever the version.
  static std::vector<std::string> options(int capability);

  /// Threads may call these at once.
  Compiled compile(const Program& program, int capability) const;
  Compiled compile(const std::string& text, const std::string& file_name,
                   const std::vector<std::string>& options) const;

 private:
  bool is_at_least(int major, int minor) const;

  VendorLibrary library_;
  std::string version_;
};

}  // namespace opgauge::cuda
