/* The smallest useful implementation: float32 add without broadcasting.
 *
 *   opgauge compare add --impl native --impl examples/add.c */
#include <opgauge/plugin.h>

int opgauge_prepare(opgauge_call* call) {
  const int64_t count = opgauge_element_count(&call->outputs[0]);
  if (call->outputs[0].dtype.bits != 32 || opgauge_element_count(&call->inputs[0]) != count ||
      opgauge_element_count(&call->inputs[1]) != count) {
    return opgauge_say(call, OPGAUGE_UNSUPPORTED, "only float32, without broadcasting");
  }
  return OPGAUGE_OK;
}

int opgauge_run(const opgauge_call* call) {
  const float* a = call->inputs[0].data;
  const float* b = call->inputs[1].data;
  float* c = call->outputs[0].data;
  const int64_t count = opgauge_element_count(&call->outputs[0]);
  for (int64_t i = 0; i < count; ++i) c[i] = a[i] + b[i];
  return OPGAUGE_OK;
}
