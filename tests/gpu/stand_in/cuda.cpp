// libcuda.so.1. The compiler holds each definition to NVIDIA's own declaration.

#include <cuda.h>
#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <map>
#include <numeric>

#include "machine.h"
#include "module.h"

// The driver keeps the first version, which is the one that older drivers have.
#undef cuEventElapsedTime

using namespace stand_in;  // NOLINT(google-build-using-namespace)

namespace {

/// Runs the action unless the call is to fail. The action may give a status.
template <typename Action>
CUresult unless(int status, const Action& action) {
  if (status != 0) return static_cast<CUresult>(status);
  if constexpr (std::is_void_v<decltype(action())>) {
    action();
    return CUDA_SUCCESS;
  } else {
    return static_cast<CUresult>(action());
  }
}

std::span<std::byte> at(CUdeviceptr address) { return behind(std::bit_cast<void*>(address)); }

CUresult copy_now(const char* function, std::span<std::byte> to, std::span<std::byte> from,
                  size_t bytes) {
  return unless(enter_context(function), [&] {
    if (to.size() < bytes || from.size() < bytes) return CUDA_ERROR_INVALID_VALUE;
    await_stream(nullptr);
    std::memcpy(to.data(), from.data(), bytes);
    return CUDA_SUCCESS;
  });
}

void write_text(char* buffer, int size, std::string_view text) {
  buffer[text.copy(buffer, size - 1)] = '\0';
}

const std::map<CUresult, std::pair<const char*, const char*>>& errors() {
  static const std::map<CUresult, std::pair<const char*, const char*>> known{
      {CUDA_ERROR_OUT_OF_MEMORY, {"CUDA_ERROR_OUT_OF_MEMORY", "out of memory"}},
      {CUDA_ERROR_NO_DEVICE, {"CUDA_ERROR_NO_DEVICE", "no device"}},
      {CUDA_ERROR_DEVICE_UNAVAILABLE, {"CUDA_ERROR_DEVICE_UNAVAILABLE", "unavailable"}},
      {CUDA_ERROR_ILLEGAL_ADDRESS, {"CUDA_ERROR_ILLEGAL_ADDRESS", "a bad address"}}};
  return known;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {

CUresult cuInit(unsigned /*flags*/) { return static_cast<CUresult>(enter(__func__)); }

CUresult cuGetErrorName(CUresult error, const char** text) {
  return unless(errors().contains(error) ? 0 : 1, [&] { *text = errors().at(error).first; });
}

CUresult cuGetErrorString(CUresult error, const char** text) {
  return unless(errors().contains(error) ? 0 : 1, [&] { *text = errors().at(error).second; });
}

CUresult cuDriverGetVersion(int* version) {
  return unless(enter(__func__), [&] { *version = CUDA_VERSION; });
}

CUresult cuDeviceGetCount(int* count) {
  return unless(enter(__func__), [&] { *count = 2; });
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return unless(enter(__func__), [&] { *device = ordinal; });
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return unless(enter(__func__),
                [&] { write_text(name, size, fmt::format("Stand-in {}", device)); });
}

CUresult cuDeviceGetPCIBusId(char* address, int size, CUdevice device) {
  return unless(enter(__func__),
                [&] { write_text(address, size, fmt::format("0000:3{}:00.0", device)); });
}

CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice /*device*/) {
  return unless(enter(__func__), [&] { std::iota(uuid->bytes, std::end(uuid->bytes), '\xf0'); });
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 9},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 4},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 227 << 10},
      {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 160 << 20}};
  return unless(values.contains(attribute) ? 0 : 1, [&] { *value = values.at(attribute); });
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  return unless(enter(__func__, std::to_string(device)),
                [&] { *context = static_cast<CUcontext>(make_stream(false)); });
}

CUresult cuCtxSetCurrent(CUcontext context) {
  return unless(context != nullptr ? enter(__func__) : 1, make_current);
}

CUresult cuCtxSynchronize() {
  return unless(enter_context(__func__), [] { return await_all(), fault(); });
}

CUresult cuCtxResetPersistingL2Cache() { return static_cast<CUresult>(enter_context(__func__)); }

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return unless(enter_context(__func__, std::to_string(bytes)),
                [&] { *address = std::bit_cast<CUdeviceptr>(allocate(bytes)); });
}

CUresult cuMemFree(CUdeviceptr address) {
  return unless(enter_context(__func__),
                [&] { return release(std::bit_cast<void*>(address)) ? 0 : 1; });
}

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return unless(enter_context(__func__), [&] { *free = (*total = kMemoryBytes) - bytes_in_use(); });
}

CUresult cuMemHostRegister(void* /*memory*/, size_t /*bytes*/, unsigned /*flags*/) {
  return static_cast<CUresult>(enter_context(__func__));
}

CUresult cuMemHostUnregister(void* /*memory*/) {
  return static_cast<CUresult>(enter_context(__func__));
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes) {
  return copy_now(__func__, at(to), behind(from), bytes);
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes) {
  return copy_now(__func__, behind(to), at(from), bytes);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return unless(
      std::min(at(to).size(), at(from).size()) < bytes ? 1 : enter_context(__func__), [&] {
        enqueue(stream, Seconds(0), [=] { std::memcpy(at(to).data(), at(from).data(), bytes); });
      });
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream stream) {
  const std::string details = fmt::format("{} {}", value, bytes);
  return unless(at(to).size() < bytes ? 1 : enter_context(__func__, details), [&] {
    // The buffer that flushes the cache is never read, and filling it would take a tenth of a
    // second.
    const size_t filled = value == 0 && bytes >= (256U << 20) ? 0 : bytes;
    enqueue(stream, Seconds(0), [=] { std::memset(at(to).data(), value, filled); });
  });
}

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return unless(enter_context(__func__), [&] {
    *stream = static_cast<CUstream>(make_stream(flags == CU_STREAM_NON_BLOCKING));
  });
}

CUresult cuStreamDestroy(CUstream /*stream*/) {
  return static_cast<CUresult>(enter_context(__func__));
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return unless(flags == CU_EVENT_DEFAULT ? enter_context(__func__) : 1,
                [&] { *event = static_cast<CUevent>(make_event()); });
}

CUresult cuEventDestroy(CUevent event) {
  return unless(enter_context(__func__), [&] { destroy_event(event); });
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return unless(enter_context(__func__), [&] { record(event, stream); });
}

CUresult cuEventSynchronize(CUevent event) {
  return unless(enter_context(__func__), [&] { return await_event(event), fault(); });
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop) {
  return unless(enter_context(__func__), [&] {
    Seconds time{0};
    if (!time_between(start, stop, time)) return CUDA_ERROR_NOT_READY;
    *milliseconds = static_cast<float>(time.count() * 1e3);
    return CUDA_SUCCESS;
  });
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* argument) {
  return unless(enter_context(__func__),
                [&] { enqueue(stream, Seconds(0), [=] { function(argument); }); });
}

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  return unless(enter_context(__func__, describe_image(image)),
                [&] { *module = reinterpret_cast<CUmodule>(new Module(image)); });
}

CUresult cuModuleUnload(CUmodule module) {
  return unless(enter_context(__func__), [&] {
    await_all();
    delete reinterpret_cast<Module*>(module);
  });
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return unless(enter_context(__func__, name), [&] {
    reinterpret_cast<Module*>(module)->entry = name;
    *function = reinterpret_cast<CUfunction>(module);
  });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  const bool is_known = attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
  return unless(is_known ? enter_context(__func__) : 1,
                [&] { reinterpret_cast<Module*>(function)->most_shared_bytes = value; });
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** arguments, void** extra) {
  Module& module = *reinterpret_cast<Module*>(function);
  const bool is_valid =
      block_y * block_z == 1 && extra == nullptr && shared_bytes <= module.most_shared_bytes;
  return unless(is_valid ? enter_context(__func__) : 1, [&] {
    module.launch({grid_x, grid_y, grid_z}, block_x, shared_bytes, arguments, stream);
  });
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
