/* Adds on the stand-in GPU, in the way that the parameter "style" names. */
#define OPGAUGE_GPU
#include <opgauge/plugin.h>
#include <unistd.h>

enum { kMicroseconds = 400 };

void stand_in_add(void* stream, const float* a, const float* b, float* c, int64_t count,
                  int microseconds);
void* stand_in_side_stream(void);
void stand_in_order(void* earlier, void* later);
void stand_in_await(void* stream);
void* stand_in_allocate(size_t bytes);

static int is(const opgauge_call* call, const char* style) {
  return strcmp(opgauge_parameter(call, "style", ""), style) == 0;
}

int opgauge_prepare(opgauge_call* call) {
  if (is(call, "hoards")) call->state = stand_in_allocate(50000000);
  return OPGAUGE_OK;
}

static void add_on(void* stream, const opgauge_call* call, int microseconds) {
  stand_in_add(stream, (float*)call->inputs[0].data, (float*)call->inputs[1].data,
               (float*)call->outputs[0].data, opgauge_element_count(call->outputs), microseconds);
}

static void add_aside(const opgauge_call* call) {
  void* side = stand_in_side_stream();
  if (is(call, "side_forked") || is(call, "side_joined")) stand_in_order(call->stream, side);
  add_on(side, call, is(call, "side_brief") ? 0 : kMicroseconds);
  if (is(call, "side_joined") || is(call, "side_early")) stand_in_order(side, call->stream);
  if (is(call, "side_awaited") || is(call, "side_brief")) stand_in_await(side);
}

int opgauge_run(const opgauge_call* call) {
  float* a = (float*)call->inputs[0].data;
  float* c = (float*)call->outputs[0].data;
  const int64_t count = opgauge_element_count(call->outputs);
  if (((uintptr_t)a | (uintptr_t)c) % 256 != 0) return opgauge_say(call, 1, "misaligned");
  if (call->inputs[0].device.device_type == kDLCPU) return opgauge_say(call, 1, "on the CPU");
  if (strncmp(opgauge_parameter(call, "style", ""), "side_", 5) == 0) {
    add_aside(call);
    return OPGAUGE_OK;
  }
  if (is(call, "idles")) return OPGAUGE_OK;
  if (is(call, "dawdles")) usleep(2000);
  if (is(call, "reads_on_host")) c[0] = a[0];
  add_on(is(call, "default_stream") ? NULL : call->stream, call,
         is(call, "brief") ? 1 : kMicroseconds);
  if (is(call, "overruns")) stand_in_add(call->stream, a, a, c + count, 1, 0);
  if (is(call, "spoils")) stand_in_add(call->stream, a, a, a, 1, 0);
  if (is(call, "faults")) stand_in_add(call->stream, NULL, a, c, 1, 0);
  if (is(call, "waits")) stand_in_await(call->stream);
  return OPGAUGE_OK;
}
