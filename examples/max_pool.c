/* float32 max pooling in 2-D, for any window and either layout, with PyTorch's index if asked.
 *   opgauge compare pool2d --shape c=64,h=56,w=56,window=3,stride=2,pad=1,index=1 \
 *     --impl native --impl mine=examples/max_pool.c */
#include <math.h>
#include <opgauge/plugin.h>

typedef struct Axis {
  int64_t window, stride, dilation, pad;
} Axis;

static Axis axis_of(const opgauge_call* call, int axis) {
  return (Axis){opgauge_axis_attribute(call, "window", axis),
                opgauge_axis_attribute(call, "stride", axis),
                opgauge_axis_attribute(call, "dilation", axis),
                opgauge_axis_attribute(call, "pad_left", axis)};
}

static int is(const opgauge_call* call, const char* attribute, const char* value) {
  return strcmp(opgauge_attribute(call, attribute, ""), value) == 0;
}

int opgauge_prepare(opgauge_call* call) {
  const int floats = call->inputs[0].dtype.bits == 32 && call->outputs[0].dtype.bits == 32;
  if (strcmp(call->op, "pool2d") == 0 && floats && is(call, "reduce", "max") &&
      is(call, "nan", "1") && !is(call, "index", "tensor") && is(call, "index_type", "int32")) {
    return OPGAUGE_OK;
  }
  return opgauge_say(call, OPGAUGE_UNSUPPORTED, "does only plain float32 max pooling");
}

/* The largest value of one window, and where in its plane it lies. */
static float largest(const DLTensor* x, const float* plane, Axis down, Axis across, int64_t oh,
                     int64_t ow, int32_t* where) {
  float best = -INFINITY;
  *where = -1;
  for (int64_t i = 0; i < down.window; ++i) {
    for (int64_t j = 0; j < across.window; ++j) {
      const int64_t h = oh * down.stride - down.pad + i * down.dilation;
      const int64_t w = ow * across.stride - across.pad + j * across.dilation;
      if (h < 0 || h >= x->shape[2] || w < 0 || w >= x->shape[3]) continue;
      const float value = plane[h * x->strides[2] + w * x->strides[3]];
      if (*where >= 0 && value <= best) continue;
      if (isnan(best) && !isnan(value)) continue;
      best = value;
      *where = (int32_t)(h * x->shape[3] + w);
    }
  }
  return best;
}

int opgauge_run(const opgauge_call* call) {
  const DLTensor* x = &call->inputs[0];
  const DLTensor* y = &call->outputs[0];
  int32_t* index = call->output_count > 1 ? call->outputs[1].data : NULL;
  const Axis down = axis_of(call, 0);
  const Axis across = axis_of(call, 1);
  for (int64_t n = 0; n < y->shape[0]; ++n) {
    for (int64_t c = 0; c < y->shape[1]; ++c) {
      const float* plane = (const float*)x->data + n * x->strides[0] + c * x->strides[1];
      for (int64_t oh = 0; oh < y->shape[2]; ++oh) {
        for (int64_t ow = 0; ow < y->shape[3]; ++ow) {
          const int64_t at =
              n * y->strides[0] + c * y->strides[1] + oh * y->strides[2] + ow * y->strides[3];
          int32_t where = 0;
          ((float*)y->data)[at] = largest(x, plane, down, across, oh, ow, &where);
          if (index != NULL) index[at] = where;
        }
      }
    }
  }
  return OPGAUGE_OK;
}
