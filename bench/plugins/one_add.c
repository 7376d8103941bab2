/* Adds one pair of numbers: nearly all of its time is the harness's. */
#include <opgauge/plugin.h>

int opgauge_run(const opgauge_call* call) {
  *(float*)call->outputs[0].data =
      *(const float*)call->inputs[0].data + *(const float*)call->inputs[1].data;
  return OPGAUGE_OK;
}
