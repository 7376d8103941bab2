#include "worker/pinning.h"

#include <algorithm>

#include "base/affinity.h"
#include "base/files.h"
#include "base/text.h"
#include "device/own_process.h"

namespace opgauge {
namespace {

int64_t cpu_nanoseconds(int thread) {
  const auto statistics = read_file("/proc/self/task/" + std::to_string(thread) + "/schedstat");
  return parse_integer(split(statistics.value_or(""), ' ').front()).value_or(0);
}

}  // namespace

ThreadPinning::ThreadPinning(std::vector<int> cpus) : cpus_(std::move(cpus)) {
  confine_thread(cpus_);
}

void ThreadPinning::before_batch() const {
  if (cpus_.size() < 2) return;
  confine_thread({cpus_.front()});
  if (pinned_helpers_ == 0) confine_thread(cpus_);
}

void ThreadPinning::after_batch() {
  if (cpus_.size() < 2) return;
  confine_thread({cpus_.front()});  // So that it wakes there, and need not migrate.
  const std::vector<int> helpers = other_threads();
  if (helpers.size() == pinned_helpers_) return;
  std::vector<std::pair<int64_t, int>> busiest_first;
  busiest_first.reserve(helpers.size());
  for (const int thread : helpers) busiest_first.emplace_back(-cpu_nanoseconds(thread), thread);
  std::ranges::sort(busiest_first);
  for (size_t i = 0; i < busiest_first.size(); ++i) {
    confine_thread({cpus_[(i + 1) % cpus_.size()]}, busiest_first[i].second);
  }
  pinned_helpers_ = helpers.size();
}

}  // namespace opgauge
