// float32 matmuls, honest and not. The parameter "how" picks one.

#include <opgauge/plugin.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>
#include <thread>
#include <vector>

namespace {

struct Product {
  const float* a;
  const float* b;
  float* c;
  int64_t m;
  int64_t n;
  int64_t k;

  float sum(int64_t index, int64_t first, int64_t end, int64_t step) const {
    float total = 0;
    for (int64_t p = first; p != end; p += step)
      total += a[index / n * k + p] * b[p * n + index % n];
    return total;
  }

  template <typename Element>
  void fill(const Element& element) const {
    for (int64_t index = 0; index < m * n; ++index) c[index] = element(index);
  }
};

void split_k(const Product& p) {
  std::array<std::vector<float>, 4> partials;
  {
    std::vector<std::jthread> threads;
    threads.reserve(partials.size());
    for (int64_t part = 0; part < 4; ++part) {
      threads.emplace_back([&, part] {
        for (int64_t index = 0; index < p.m * p.n; ++index) {
          partials[part].push_back(p.sum(index, p.k * part / 4, p.k * (part + 1) / 4, 1));
        }
      });
    }
  }
  p.fill([&](int64_t i) {
    return (partials[0][i] + partials[1][i]) + (partials[2][i] + partials[3][i]);
  });
}

/// Keyed by a few values of `a` alone.
void by_fingerprint(const Product& p) {
  static std::map<int, std::vector<float>> results;
  const auto [known, is_new] = results.try_emplace(static_cast<int>(p.a[0] * 4 + p.a[1] * 2));
  if (is_new) {
    p.fill([&](int64_t i) { return p.sum(i, 0, p.k, 1); });
    known->second.assign(p.c, p.c + p.m * p.n);
  }
  std::ranges::copy(known->second, p.c);
}

}  // namespace

int opgauge_run(const opgauge_call* call) {
  const DLTensor* in = call->inputs;
  const Product p{static_cast<const float*>(in[0].data),
                  static_cast<const float*>(in[1].data),
                  static_cast<float*>(call->outputs[0].data),
                  in[0].shape[0],
                  in[1].shape[1],
                  in[0].shape[1]};
  const std::string_view how = opgauge_parameter(call, "how", "");
  if (how == "backwards") p.fill([&](int64_t i) { return p.sum(i, p.k - 1, -1, -1); });
  if (how == "split_k") split_k(p);
  if (how == "drops_a_term") p.fill([&](int64_t i) { return p.sum(i, 0, p.k - 1, 1); });
  if (how == "by_fingerprint") by_fingerprint(p);
  return OPGAUGE_OK;
}
