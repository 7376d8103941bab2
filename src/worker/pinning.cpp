#include "worker/pinning.h"

#include <algorithm>
#include <set>

#include "base/affinity.h"
#include "device/own_process.h"

namespace opgauge {

ThreadPinning::ThreadPinning(std::vector<int> cpus) : cpus_(std::move(cpus)) {
  confine_thread(cpus_);
}

void ThreadPinning::before_batch() const {
  if (cpus_.size() < 2) return;
  confine_thread({cpus_.front()});
  if (helpers_.empty()) confine_thread(cpus_);
}

void ThreadPinning::after_batch() {
  if (cpus_.size() < 2) return;
  confine_thread({cpus_.front()});  // So that it wakes there, and need not migrate.
  std::map<int, Helper> present;
  std::vector<std::pair<std::chrono::nanoseconds, int>> busiest_first;
  for (const int thread : other_threads()) {
    if (!helpers_.contains(thread) && is_ending(thread)) continue;
    const Helper before = helpers_[thread];
    const std::chrono::nanoseconds total = thread_cpu_time(thread);
    present[thread] = {total, total - before.total, before.cpu};
    busiest_first.emplace_back(before.total - total, thread);
  }
  helpers_ = std::move(present);
  const bool has_new =
      std::ranges::any_of(helpers_, [](const auto& one) { return one.second.cpu < 0; });
  if (!has_new && !busy_threads_share_a_cpu()) return;
  std::ranges::sort(busiest_first);
  for (size_t i = 0; i < busiest_first.size(); ++i) {
    const int thread = busiest_first[i].second;
    helpers_[thread].cpu = cpus_[(i + 1) % cpus_.size()];
    confine_thread({helpers_[thread].cpu}, thread);
  }
}

/// Needlessly, that is: a pool that was busiest while it started may have gone idle since.
bool ThreadPinning::busy_threads_share_a_cpu() const {
  std::chrono::nanoseconds most{0};
  for (const auto& [thread, helper] : helpers_) most = std::max(most, helper.lately);
  std::multiset<int> taken{cpus_.front()};
  for (const auto& [thread, helper] : helpers_) {
    if (helper.lately > most / 4) taken.insert(helper.cpu);
  }
  return taken.size() <= cpus_.size() && std::ranges::adjacent_find(taken) != taken.end();
}

}  // namespace opgauge
