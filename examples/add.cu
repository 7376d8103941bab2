// opgauge compare add --device cuda --impl native --impl examples/add.cu
#include <opgauge/plugin.h>

#ifndef BLOCK
#define BLOCK 256
#endif

__global__ void add(const float* a, const float* b, float* c, int64_t count) {
  const int64_t i = int64_t{blockIdx.x} * BLOCK + threadIdx.x;
  if (i < count) c[i] = a[i] + b[i];
}

int opgauge_run(const opgauge_call* call) {
  const int64_t count = opgauge_element_count(&call->outputs[0]);
  const DLDataType type = call->outputs[0].dtype;
  if (type.code != kDLFloat || type.bits != 32 ||
      opgauge_element_count(&call->inputs[0]) != count ||
      opgauge_element_count(&call->inputs[1]) != count) {
    return opgauge_say(call, OPGAUGE_UNSUPPORTED, "only float32, with no broadcasting");
  }
  add<<<(count + BLOCK - 1) / BLOCK, BLOCK, 0, static_cast<cudaStream_t>(call->stream)>>>(
      static_cast<const float*>(call->inputs[0].data),
      static_cast<const float*>(call->inputs[1].data), static_cast<float*>(call->outputs[0].data),
      count);
  const cudaError_t error = cudaGetLastError();
  return error == cudaSuccess ? OPGAUGE_OK : opgauge_say(call, 1, cudaGetErrorString(error));
}
