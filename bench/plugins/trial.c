/* The kernel of the verdict trials: a plain matmul.
 *
 * The parameter `extra` makes it compute that percentage of its rows twice, a true difference of
 * known size; with `only_n`, for that width alone. -DSHIFT=n puts n bytes of padding in front of
 * the code. */
#include <opgauge/plugin.h>
#include <stdlib.h>

#ifdef SHIFT
#define QUOTED(text) #text
#define PADDING(bytes) ".pushsection .text\n.skip " QUOTED(bytes) "\n.popsection"
__asm__(PADDING(SHIFT));
#endif

static int64_t extra_percent;

int opgauge_prepare(opgauge_call* call) {
  extra_percent = (int)strtol(opgauge_parameter(call, "extra", "0"), NULL, 10);
  const int64_t only_n = strtol(opgauge_parameter(call, "only_n", "0"), NULL, 10);
  if (only_n != 0 && only_n != call->inputs[1].shape[1]) extra_percent = 0;
  return OPGAUGE_OK;
}

int opgauge_run(const opgauge_call* call) {
  const int64_t m = call->inputs[0].shape[0];
  const int64_t k = call->inputs[0].shape[1];
  const int64_t n = call->inputs[1].shape[1];
  const float* restrict a = call->inputs[0].data;
  const float* restrict b = call->inputs[1].data;
  float* restrict c = call->outputs[0].data;
  for (int64_t step = 0; step < m + m * extra_percent / 100; ++step) {
    const int64_t i = step < m ? step : step - m;
    for (int64_t j = 0; j < n; ++j) c[i * n + j] = 0;
    for (int64_t p = 0; p < k; ++p) {
      for (int64_t j = 0; j < n; ++j) c[i * n + j] += a[i * k + p] * b[p * n + j];
    }
  }
  return OPGAUGE_OK;
}
