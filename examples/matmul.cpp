// A float32 matmul with OpenMP, a parameter, and state that is set up once.
//
//   opgauge compare matmul --impl a=examples/matmul.cpp --impl b=examples/matmul.cpp
//           --param b:block=32

#include <opgauge/plugin.h>

#include <algorithm>
#include <string>

namespace {

struct Sizes {
  int64_t m;
  int64_t n;
  int64_t k;
  int64_t block;  // Rows of b to use before moving on, so that they stay in the cache.
};

}  // namespace

int opgauge_prepare(opgauge_call* call) {
  const DLTensor& a = call->inputs[0];
  const DLTensor& b = call->inputs[1];
  const std::string trans = opgauge_attribute(call, "trans", "");
  if (a.dtype.bits != 32 || a.ndim != 2 || call->input_count != 2 || trans != "NN") {
    return opgauge_say(call, OPGAUGE_UNSUPPORTED, "only plain float32 matrices");
  }
  const int64_t block = std::stoll(opgauge_parameter(call, "block", "128"));
  if (block < 1) return opgauge_say(call, 1, "block must be positive");
  call->state = new Sizes{a.shape[0], b.shape[1], a.shape[1], block};
  return OPGAUGE_OK;
}

int opgauge_run(const opgauge_call* call) {
  const Sizes s = *static_cast<const Sizes*>(call->state);
  const auto* a = static_cast<const float*>(call->inputs[0].data);
  const auto* b = static_cast<const float*>(call->inputs[1].data);
  auto* c = static_cast<float*>(call->outputs[0].data);
  std::fill_n(c, s.m * s.n, 0.0F);
  for (int64_t first = 0; first < s.k; first += s.block) {
#pragma omp parallel for num_threads(call->threads)
    for (int64_t i = 0; i < s.m; ++i) {
      for (int64_t p = first; p < std::min(s.k, first + s.block); ++p) {
        const float factor = a[i * s.k + p];
        for (int64_t j = 0; j < s.n; ++j) c[i * s.n + j] += factor * b[p * s.n + j];
      }
    }
  }
  return OPGAUGE_OK;
}

void opgauge_release(opgauge_call* call) { delete static_cast<Sizes*>(call->state); }
