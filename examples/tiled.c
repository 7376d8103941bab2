// A float32 matmul to tune: `opgauge tune matmul --impl examples/tiled.c --space
// examples/tiled.yaml`
#include <opgauge/plugin.h>

// A tile of ROWS by COLUMNS sums stays in registers for DEPTH steps.
#ifndef ROWS
#define ROWS 1
#endif
#ifndef COLUMNS
#define COLUMNS 8
#endif
#ifndef DEPTH
#define DEPTH 64
#endif

typedef float Vector __attribute__((vector_size(32), aligned(4)));
enum { kLanes = 8, kVectors = COLUMNS / kLanes };

static void add_tile(const float* a, const float* b, float* c, int64_t n, int64_t k,
                     int64_t depth) {
  Vector sums[ROWS][kVectors] = {0};
  for (int64_t step = 0; step < depth; ++step) {
    const Vector* b_row = (const Vector*)(b + step * n);
    for (int row = 0; row < ROWS; ++row) {
      for (int v = 0; v < kVectors; ++v) sums[row][v] += a[row * k + step] * b_row[v];
    }
  }
  for (int row = 0; row < ROWS; ++row) {
    for (int v = 0; v < kVectors; ++v) ((Vector*)(c + row * n))[v] += sums[row][v];
  }
}

int opgauge_run(const opgauge_call* call) {
  const float* a = call->inputs[0].data;
  const float* b = call->inputs[1].data;
  float* c = call->outputs[0].data;
  const int64_t m = call->outputs[0].shape[0];
  const int64_t n = call->outputs[0].shape[1];
  const int64_t k = call->inputs[0].shape[1];
  if (m % ROWS != 0 || n % COLUMNS != 0) return OPGAUGE_UNSUPPORTED;
  for (int64_t i = 0; i < m * n; ++i) c[i] = 0;
  for (int64_t front = 0; front < k; front += DEPTH) {
    const int64_t depth = k - front < DEPTH ? k - front : DEPTH;
    for (int64_t left = 0; left < n; left += COLUMNS) {
      for (int64_t top = 0; top < m; top += ROWS) {
        add_tile(a + top * k + front, b + front * n + left, c + top * n + left, n, k, depth);
      }
    }
  }
  return 0;
}
