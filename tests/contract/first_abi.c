/* A plugin with the layout and the numbers of the first plugin.h written out, and not included. */

#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))

struct Tensor {
  void* data;
  int32_t device[2];
  int32_t ndim;
  uint8_t code, bits;
  uint16_t lanes;
  int64_t* shape;
  int64_t* strides;
  uint64_t byte_offset;
};

struct Call {
  size_t size;
  const char* op;
  const struct Tensor* inputs;
  const struct Tensor* outputs;
  int32_t input_count, output_count, threads;
  void* stream;
  const char* (*attributes)[2];
  const char* (*parameters)[2];
  int32_t attribute_count, parameter_count;
  void* state;
  char* message;
  char* memo;
};

// NOLINTBEGIN(misc-use-internal-linkage): opgauge looks these up by name.
EXPORT int opgauge_prepare(struct Call* call) {
  const char* shape = "";
  for (int i = 0; i < call->attribute_count; ++i) {
    if (strcmp(call->attributes[i][0], "shape") == 0) shape = call->attributes[i][1];
  }
  snprintf(call->message, 1024, "%s %s on %d thread", call->op, shape, call->threads);
  call->memo[0] = 'm';
  call->state = call;
  const struct Tensor* a = call->inputs;
  return !(call->size >= sizeof *call && call->input_count == 2 && call->output_count == 1 &&
           call->parameter_count == 0 && !call->stream && a->code == 2 && a->bits == 32 &&
           a->device[0] == 1 && a->ndim == 2 && a->strides[0] == a->shape[1]);
}

EXPORT int opgauge_run(const struct Call* call) {
  const float* a = call->inputs[0].data;
  const float* b = call->inputs[1].data;
  float* c = call->outputs[0].data;
  for (int64_t i = 0; i < call->outputs[0].shape[0] * call->outputs[0].shape[1]; ++i)
    c[i] = a[i] + b[i];
  return call->state != call;
}
// NOLINTEND(misc-use-internal-linkage)
