#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "device/device.h"
#include "device/vendor_library.h"

namespace opgauge::gpu {

enum class Platform : uint8_t { kCuda, kHip };

/// A driver's function, by its name on each platform. The two take the same arguments.
struct Function {
  const char* cuda;
  const char* hip;
};

/// A stream, an event, a module or device memory, which is given back when this dies.
using Handle = std::unique_ptr<void, std::function<void(void*)>>;

inline std::byte* address_of(const Handle& memory) { return static_cast<std::byte*>(memory.get()); }

/// NVIDIA's driver or AMD's HIP runtime, and one of its GPUs. Every method throws DeviceError. It
/// must outlive its handles.
class Driver {
 public:
  /// `device` is "cuda" or "hip", with ":N" for any but the first. As in torch, "cuda" stands for
  /// HIP on a machine that has only that.
  explicit Driver(std::string_view device);

  /// That of the GPU on which a tensor lies.
  explicit Driver(DLDevice place);

  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;

  Platform platform() const { return platform_; }
  int index() const { return index_; }
  DLDevice place() const { return {platform_ == Platform::kCuda ? kDLCUDA : kDLROCM, index_}; }

  /// The driver's own number for the GPU.
  int card() const { return card_; }

  /// Makes the GPU this thread's, in the context that runtimes and libraries share.
  void activate() const;

  Handle allocate(int64_t bytes) const;
  Handle pin(std::span<std::byte> host) const;
  void upload(std::byte* to, std::span<const std::byte> from) const;
  void download(std::span<std::byte> to, const std::byte* from) const;
  int64_t memory_in_use() const;

  /// These are queued.
  void copy(std::byte* to, const std::byte* from, int64_t bytes, void* stream) const;
  void fill(std::byte* to, uint8_t value, int64_t bytes, void* stream) const;
  void record(const Handle& event, void* stream) const;
  void call_back(void (*function)(void*), void* argument, void* stream) const;

  /// It is ordered with the default stream, so that a launch there is timed too.
  Handle make_stream() const;
  Handle make_event() const;

  void await(const Handle& event) const;
  Seconds between(const Handle& start, const Handle& stop) const;

  /// Waits for every stream.
  void synchronize() const;

  /// Lets a flush reach the lines that a kernel has marked as persisting.
  void unpin_cache() const;

  /// The arguments' types must be as wide as the function's.
  template <typename... Arguments>
  void call(Function function, Arguments... arguments) const {
    check(status_of(function, arguments...), name_of(function));
  }

  /// Takes charge of something that `release` gives back.
  Handle own(void* thing, Function release) const;

 private:
  static constexpr int kNoSuchFunction = -1;

  template <typename... Arguments>
  int status_of(Function function, Arguments... arguments) const {
    const auto entry = library_.find<int, Arguments...>(name_of(function));
    return entry != nullptr ? entry(arguments...) : kNoSuchFunction;
  }

  const char* name_of(Function function) const {
    return platform_ == Platform::kCuda ? function.cuda : function.hip;
  }

  void open(Platform platform);
  void check(int status, std::string_view function) const;

  Platform platform_ = Platform::kCuda;
  VendorLibrary library_;
  int index_ = 0;
  int card_ = 0;
};

}  // namespace opgauge::gpu
