#include "advise/timeline.h"

#include <algorithm>
#include <deque>

#include "base/large_vector.h"

namespace opgauge {
namespace {

/// Disjoint stretches of time, in order, that can say how much of them lies in any window.
class Cover {
 public:
  template <typename Choice>
  Cover(const DevicePart& device, const Choice& chooses) {
    for (const Task& task : device.tasks) {
      if (task.start == kNoTime || !chooses(task)) continue;
      const Nanos end = device.profile->end_of(task);
      if (!stretches_.empty() && task.start <= stretches_.back().end) {
        stretches_.back().end = std::max(stretches_.back().end, end);
      } else {
        if (stretches_.size() == kMany) reserve_large(stretches_, device.tasks.size());
        stretches_.push_back({task.start, end, total()});
      }
    }
  }

  Nanos total() const { return stretches_.empty() ? 0 : before(stretches_.back().end); }
  Nanos within(Nanos start, Nanos end) const { return before(end) - before(start); }

 private:
  static constexpr size_t kMany = 1 << 14;

  struct Stretch {
    Nanos start;
    Nanos end;
    Nanos earlier;  ///< The length of those before it.
  };

  Nanos before(Nanos time) const {
    const bool is_late = !stretches_.empty() && time >= stretches_.back().start;
    const auto after = is_late ? stretches_.end()
                               : std::ranges::upper_bound(stretches_, time, {}, &Stretch::start);
    if (after == stretches_.begin()) return 0;
    const Stretch& last = *(after - 1);
    return last.earlier + std::min(time, last.end) - last.start;
  }

  std::vector<Stretch> stretches_;
};

/// Each level is hidden by those before it.
enum Level : uint8_t { kCores, kAiCpu, kCommunication, kCopies, kLevels };

class Sweep {
 public:
  explicit Sweep(const DevicePart& device)
      : device_(device), is_ai_cpu_(device.profile->texts.size(), -1) {
    levels_.reserve(device.tasks.size());
    for (const Task& task : device.tasks) levels_.push_back(level_of(task));
    for (int top = 0; top < kLevels; ++top) {
      const bool adds_tasks = top == kCores || std::ranges::find(levels_, top) != levels_.end();
      up_to_[top] = adds_tasks ? &covers_.emplace_back(
                                     device, [&](const Task& task) { return level(task) <= top; })
                               : up_to_[top - 1];
    }
    for (const Level own : {kCommunication, kCopies}) {
      only_.emplace_back(device, [&](const Task& task) { return level(task) == own; });
    }
  }

  Breakdown between(Nanos start, Nanos end) const {
    const Nanos compute = up_to_[kAiCpu]->within(start, end);
    const Nanos with_communication = up_to_[kCommunication]->within(start, end);
    const Nanos busy = up_to_[kCopies]->within(start, end);
    return {.span = end - start,
            .compute = compute,
            .communication_exposed = with_communication - compute,
            .communication_hidden = only_[0].within(start, end) - (with_communication - compute),
            .copies = busy - with_communication,
            .copies_hidden = only_[1].within(start, end) - (busy - with_communication),
            .idle = end - start - busy};
  }

  std::vector<Nanos> exposed() const {
    std::vector<Nanos> times(device_.tasks.size());
    std::array<Nanos, kLevels> busy_until{kNoTime, kNoTime, kNoTime, kNoTime};
    for (size_t i = 0; i < times.size(); ++i) {
      const Task& task = device_.tasks[i];
      const Nanos start = std::max(task.start, busy_until[levels_[i]]);
      const Nanos end = task.start + task.duration;
      if (task.start == kNoTime || device_.id == kHostDevice) {
        times[i] = task.duration;
      } else if (start < end) {
        times[i] = end - start - (levels_[i] > 0 ? up_to_[levels_[i] - 1]->within(start, end) : 0);
        busy_until[levels_[i]] = end;
      }
    }
    return times;
  }

 private:
  Level level_of(const Task& task) {
    if (task.work != Work::kCompute) return task.work == Work::kCopy ? kCopies : kCommunication;
    int8_t& is_ai_cpu = is_ai_cpu_[task.core];
    if (is_ai_cpu < 0) is_ai_cpu = device_.profile->texts[task.core] == "AI_CPU" ? 1 : 0;
    return is_ai_cpu != 0 ? kAiCpu : kCores;
  }

  Level level(const Task& task) const { return levels_[&task - device_.tasks.data()]; }

  const DevicePart& device_;
  std::vector<int8_t> is_ai_cpu_;  ///< By text; -1 until it is looked up.
  std::vector<Level> levels_;
  std::deque<Cover> covers_;
  std::array<const Cover*, kLevels> up_to_{};
  std::vector<Cover> only_;
};

}  // namespace

Nanos busy_time(const DevicePart& device, const std::function<bool(const Task&)>& chooses) {
  return Cover(device, chooses).total();
}

Timeline::Timeline(const DevicePart& device) {
  std::vector<std::pair<int32_t, Nanos>> step_starts;
  reserve_large(gaps, device.tasks.size());
  Nanos first = kNoTime;
  Nanos busy_until = kNoTime;
  for (size_t i = 0; i < device.tasks.size(); ++i) {
    const Task& task = device.tasks[i];
    if (task.start == kNoTime) continue;
    if (first == kNoTime) first = busy_until = task.start;
    if (task.start > busy_until) gaps.push_back({i, busy_until, task.start - busy_until});
    busy_until = std::max(busy_until, device.profile->end_of(task));
    if (task.step != kNone && steps.try_emplace(task.step).second) {
      step_starts.emplace_back(task.step, task.start);
    }
  }
  const Sweep sweep(device);
  whole = sweep.between(first, busy_until);
  for (size_t i = 0; i < step_starts.size(); ++i) {
    const Nanos end = i + 1 < step_starts.size() ? step_starts[i + 1].second : busy_until;
    steps[step_starts[i].first] = sweep.between(step_starts[i].second, end);
  }
  exposed = sweep.exposed();
  explain_gaps(device, gaps);
}

}  // namespace opgauge
