#pragma once

#include <functional>

#include "backends/common/routes.h"
#include "device/gpu/driver.h"
#include "tensor/dtype.h"

// What the back ends for NVIDIA's libraries share.

namespace opgauge::backend {

/// That of the call's tensors. The worker has already made its context current.
const gpu::Driver& driver_of(const opgauge_call& call);

/// cuBLASLt or cuDNN: C functions that return a status, and descriptors that are made and
/// destroyed.
class CudaLibrary {
 public:
  struct Traits {
    std::string title;
    std::string prefix;    ///< Of its functions' names.
    std::string variable;  ///< That names its file.
    std::string wheel;
    std::vector<std::string> files;
    std::string status_namer;  ///< The function that puts a status into words.

    /// Whether a status says only that the problem is not for this library or this card.
    bool (*declines)(int status);
  };

  /// Throws Unsupported if it is not installed.
  explicit CudaLibrary(Traits traits);

  /// "cuDNN 9.1.0".
  std::string version() const;

  /// Names are given without the prefix. Throws Unsupported, or DeviceError.
  template <typename... Arguments>
  void call(const std::string& name, Arguments... arguments) const {
    const auto function = library_.find<int, Arguments...>((traits_.prefix + name).c_str());
    if (function == nullptr) throw Unsupported(traits_.title + " has no " + traits_.prefix + name);
    check(function(arguments...), name);
  }

  /// Calls `create` with the place for the new thing, and then the arguments.
  template <typename... Arguments>
  gpu::Handle make(const std::string& create, const std::string& destroy,
                   Arguments... arguments) const {
    void* thing = nullptr;
    call(create, &thing, arguments...);
    const auto release = library_.find<int, void*>((traits_.prefix + destroy).c_str());
    return {thing, [release](void* owned) { std::ignore = release != nullptr && release(owned); }};
  }

 private:
  void check(int status, const std::string& name) const;

  Traits traits_;
  VendorLibrary library_;
};

/// The factors 1 and 0, in the type that a library computes in.
struct Factors {
  const void* one;
  const void* zero;
};
Factors factors_in(DType dtype);

/// Like `fastest_route`, by the GPU's events.
std::unique_ptr<Runner> fastest_on_gpu(const std::vector<Route>& routes, const opgauge_call& call);

}  // namespace opgauge::backend
