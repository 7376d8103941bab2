#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "base/affinity.h"
#include "base/interrupt.h"

namespace opgauge {

void parallel_for(int64_t count, const std::function<void(int64_t)>& work) {
  std::atomic<int64_t> next{0};
  const auto drain = [&] {
    for (int64_t index = next++; index < count && interrupt_signal() == 0; index = next++) {
      work(index);
    }
  };
  {
    const int64_t threads = std::min<int64_t>(count, std::ssize(allowed_cpus()));
    std::vector<std::jthread> helpers;
    for (int64_t i = 1; i < threads; ++i) helpers.emplace_back(drain);
    drain();
  }
  throw_if_interrupted();
}

}  // namespace opgauge
