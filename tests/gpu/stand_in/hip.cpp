// libamdhip64.so, by way of the CUDA stand-in. The compiler holds each definition to AMD's own
// declaration, and so shows that the two take the same arguments.

#include <cuda.h>
#include <hip/hip_runtime_api.h>

#include <bit>

#include "machine.h"

#undef cuEventElapsedTime

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent stop);

namespace {

template <typename... Wanted, typename... Given>
hipError_t as(CUresult (*function)(Wanted...), Given... arguments) {
  // NOLINTNEXTLINE(bugprone-bitwise-pointer-cast): the handles of both are the stand-in's own.
  return static_cast<hipError_t>(function(std::bit_cast<Wanted>(arguments)...));
}

}  // namespace

extern "C" {

hipError_t hipInit(unsigned /*flags*/) {
  return static_cast<hipError_t>(stand_in::enter(__func__));
}
hipError_t hipGetDeviceCount(int* count) { return as(cuDeviceGetCount, count); }
hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return as(cuDeviceGet, device, ordinal);
}
hipError_t hipDeviceSynchronize() { return as(cuCtxSynchronize); }
hipError_t hipMalloc(void** memory, size_t bytes) { return as(cuMemAlloc, memory, bytes); }
hipError_t hipFree(void* memory) { return as(cuMemFree, memory); }
hipError_t hipMemGetInfo(size_t* free, size_t* total) { return as(cuMemGetInfo, free, total); }
hipError_t hipHostUnregister(void* memory) { return as(cuMemHostUnregister, memory); }
hipError_t hipStreamDestroy(hipStream_t stream) { return as(cuStreamDestroy, stream); }
hipError_t hipEventDestroy(hipEvent_t event) { return as(cuEventDestroy, event); }
hipError_t hipEventSynchronize(hipEvent_t event) { return as(cuEventSynchronize, event); }

hipError_t hipSetDevice(int device) {
  stand_in::make_current();
  return static_cast<hipError_t>(stand_in::enter(__func__, std::to_string(device)));
}

hipError_t hipDrvGetErrorName(hipError_t error, const char** text) {
  return as(cuGetErrorName, error, text);
}

hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  return as(cuGetErrorString, error, text);
}

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
  return as(cuDeviceGetName, name, size, device);
}

hipError_t hipDeviceGetPCIBusId(char* address, int size, int device) {
  return as(cuDeviceGetPCIBusId, address, size, device);
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  static_assert(sizeof(hipUUID) == sizeof(CUuuid));
  return as(cuDeviceGetUuid, uuid, device);
}

hipError_t hipHostRegister(void* memory, size_t bytes, unsigned flags) {
  return as(cuMemHostRegister, memory, bytes, flags);
}

hipError_t hipMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t bytes) {
  return as(cuMemcpyHtoD, to, from, bytes);
}

hipError_t hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes) {
  return as(cuMemcpyDtoH, to, from, bytes);
}

hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes,
                              hipStream_t stream) {
  return as(cuMemcpyDtoDAsync, to, from, bytes, stream);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t bytes,
                            hipStream_t stream) {
  return as(cuMemsetD8Async, to, value, bytes, stream);
}

hipError_t hipStreamCreateWithFlags(hipStream_t* stream, unsigned flags) {
  static_assert(hipStreamDefault == CU_STREAM_DEFAULT);
  return as(cuStreamCreate, stream, flags);
}

hipError_t hipEventCreateWithFlags(hipEvent_t* event, unsigned flags) {
  static_assert(hipEventDefault == CU_EVENT_DEFAULT);
  return as(cuEventCreate, event, flags);
}

hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  return as(cuEventRecord, event, stream);
}

hipError_t hipEventElapsedTime(float* milliseconds, hipEvent_t start, hipEvent_t stop) {
  return as(cuEventElapsedTime, milliseconds, start, stop);
}

hipError_t hipLaunchHostFunc(hipStream_t stream, hipHostFn_t function, void* argument) {
  return as(cuLaunchHostFunc, stream, function, argument);
}
}
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
