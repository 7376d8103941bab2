#include "device/gpu/driver.h"

#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "device/own_process.h"

namespace opgauge::gpu {
namespace {

constexpr const char* kCudaLibrary = "libcuda.so.1";
constexpr const char* kHipLibrary = "libamdhip64.so";

/// One that is already loaded comes first: torch brings its own, and streams belong to one copy.
std::vector<std::string> hip_libraries() {
  std::vector<std::string> files = mapped_files();
  std::erase_if(files, [](const std::string& file) {
    return !std::filesystem::path(file).filename().string().starts_with(kHipLibrary);
  });
  const std::string rocm = environment_variable("ROCM_PATH").value_or("/opt/rocm") + "/lib/";
  for (const std::string& folder : {std::string(), rocm}) {
    for (const char* version : {"", ".7", ".6"}) files.push_back(folder + kHipLibrary + version);
  }
  return files;
}

}  // namespace

Driver::Driver(std::string_view device) {
  const std::vector<std::string> parts = split(device, ':');
  index_ = static_cast<int>(parse_integer(parts.back()).value_or(0));
  if (parts.front() == "hip") {
    open(Platform::kHip);
    return;
  }
  try {
    open(Platform::kCuda);
  } catch (const DeviceError&) {
    const bool has_cuda = library_.is_open();
    if (!VendorLibrary(hip_libraries()).is_open()) throw;
    try {
      open(Platform::kHip);
      return;
    } catch (const DeviceError& also) {
      if (!has_cuda) {
        throw DeviceError(fmt::format("NVIDIA's CUDA driver ({}) is not installed, and {}",
                                      kCudaLibrary, also.what()));
      }
    }
    throw;
  }
}

Driver::Driver(DLDevice place) : index_(place.device_id) {
  open(place.device_type == kDLROCM ? Platform::kHip : Platform::kCuda);
}

void Driver::open(Platform platform) {
  platform_ = platform;
  const bool is_cuda = platform == Platform::kCuda;
  library_ = is_cuda ? VendorLibrary({kCudaLibrary}) : VendorLibrary(hip_libraries());
  const std::string title = is_cuda ? fmt::format("NVIDIA's CUDA driver ({})", kCudaLibrary)
                                    : fmt::format("AMD's HIP runtime ({})", kHipLibrary);
  if (!library_.is_open()) throw DeviceError(title + " is not installed");
  int count = 0;
  try {
    call({"cuInit", "hipInit"}, 0U);
    call({"cuDeviceGetCount", "hipGetDeviceCount"}, &count);
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format("{} finds no GPU: {}", title, error.what()), error.is_busy());
  }
  if (index_ >= count) {
    throw DeviceError(
        fmt::format("{} finds {} GPU{}, numbered from 0", title, count, count == 1 ? "" : "s"));
  }
  call({"cuDeviceGet", "hipDeviceGet"}, &card_, index_);
}

void Driver::check(int status, std::string_view function) const {
  constexpr int kDeviceUnavailable = 46;
  if (status == 0) return;
  if (status == kNoSuchFunction) {
    throw DeviceError(fmt::format("the GPU's driver is too old: it has no {}", function));
  }
  const auto describe = [&](Function getter, const std::string& otherwise) -> std::string {
    const char* text = nullptr;
    return status_of(getter, status, &text) == 0 && text != nullptr ? text : otherwise;
  };
  throw DeviceError(
      fmt::format("{} gave {} ({})", function,
                  describe({"cuGetErrorName", "hipDrvGetErrorName"}, std::to_string(status)),
                  describe({"cuGetErrorString", "hipDrvGetErrorString"}, "an unknown error")),
      status == kDeviceUnavailable);
}

Handle Driver::own(void* thing, Function release) const {
  // After a fault the driver refuses this too, and that fault has been reported.
  return {thing, [this, release](void* owned) { status_of(release, owned); }};
}

void Driver::activate() const {
  if (platform_ == Platform::kHip) return call({nullptr, "hipSetDevice"}, index_);
  void* context = nullptr;
  call({"cuDevicePrimaryCtxRetain"}, &context, card_);
  call({"cuCtxSetCurrent"}, context);
}

Handle Driver::allocate(int64_t bytes) const {
  void* memory = nullptr;
  if (bytes == 0) return {};
  try {
    call({"cuMemAlloc_v2", "hipMalloc"}, &memory, bytes);
  } catch (const DeviceError& error) {
    throw DeviceError(fmt::format("cannot allocate {} on the GPU: {}",
                                  format_bytes(static_cast<double>(bytes)), error.what()));
  }
  return own(memory, {"cuMemFree_v2", "hipFree"});
}

Handle Driver::pin(std::span<std::byte> host) const {
  call({"cuMemHostRegister_v2", "hipHostRegister"}, host.data(), host.size(), 0U);
  return own(host.data(), {"cuMemHostUnregister", "hipHostUnregister"});
}

void Driver::upload(std::byte* to, std::span<const std::byte> from) const {
  call({"cuMemcpyHtoD_v2", "hipMemcpyHtoD"}, to, from.data(), from.size());
}

void Driver::download(std::span<std::byte> to, const std::byte* from) const {
  call({"cuMemcpyDtoH_v2", "hipMemcpyDtoH"}, to.data(), from, to.size());
}

int64_t Driver::memory_in_use() const {
  int64_t free = 0;
  int64_t total = 0;
  call({"cuMemGetInfo_v2", "hipMemGetInfo"}, &free, &total);
  return total - free;
}

void Driver::copy(std::byte* to, const std::byte* from, int64_t bytes, void* stream) const {
  call({"cuMemcpyDtoDAsync_v2", "hipMemcpyDtoDAsync"}, to, from, bytes, stream);
}

void Driver::fill(std::byte* to, uint8_t value, int64_t bytes, void* stream) const {
  call({"cuMemsetD8Async", "hipMemsetD8Async"}, to, value, bytes, stream);
}

void Driver::record(const Handle& event, void* stream) const {
  call({"cuEventRecord", "hipEventRecord"}, event.get(), stream);
}

void Driver::call_back(void (*function)(void*), void* argument, void* stream) const {
  call({"cuLaunchHostFunc", "hipLaunchHostFunc"}, stream, function, argument);
}

Handle Driver::make_stream() const {
  void* stream = nullptr;
  call({"cuStreamCreate", "hipStreamCreateWithFlags"}, &stream, 0U);
  return own(stream, {"cuStreamDestroy_v2", "hipStreamDestroy"});
}

Handle Driver::make_event() const {
  void* event = nullptr;
  call({"cuEventCreate", "hipEventCreateWithFlags"}, &event, 0U);
  return own(event, {"cuEventDestroy_v2", "hipEventDestroy"});
}

void Driver::await(const Handle& event) const {
  call({"cuEventSynchronize", "hipEventSynchronize"}, event.get());
}

Seconds Driver::between(const Handle& start, const Handle& stop) const {
  float milliseconds = 0;
  call({"cuEventElapsedTime", "hipEventElapsedTime"}, &milliseconds, start.get(), stop.get());
  return Seconds(milliseconds * 1e-3);
}

void Driver::synchronize() const { call({"cuCtxSynchronize", "hipDeviceSynchronize"}); }

void Driver::unpin_cache() const {
  // A card that refuses has no such lines.
  if (platform_ == Platform::kCuda) status_of({"cuCtxResetPersistingL2Cache"});
}

}  // namespace opgauge::gpu
