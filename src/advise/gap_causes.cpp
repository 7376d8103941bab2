#include <algorithm>

#include "advise/timeline.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// What a host event of this name would make a gap, if it filled it.
Cause cause_named(std::string_view name, bool is_call) {
  const std::string lower = lowercase(name.substr(0, 100));
  const auto has = [&](std::string_view part) { return lower.find(part) != std::string::npos; };
  if (has("dataloader")) return Cause::kDataLoading;
  if ((has("compile") && !has("compiled") && !has("andexecute")) || has("moduleload") ||
      has("libraryload")) {
    return Cause::kCompilation;
  }
  if (!is_call) return Cause::kNoGap;
  if (has("synchronize") || (has("memcpy") && !has("async"))) return Cause::kSync;
  return has("malloc") || has("free") || has("hostalloc") ? Cause::kAllocation : Cause::kNoGap;
}

/// The host's events of one cause, by their start.
class Blocks {
 public:
  void add(const HostEvent& event) { spans_.push_back({event.start, event.end()}); }

  void merge() {
    std::ranges::sort(spans_, {}, &Span::start);
    std::vector<Span> merged;
    for (const Span span : spans_) {
      if (merged.empty() || span.start > merged.back().end) {
        merged.push_back(span);
      } else {
        merged.back().end = std::max(merged.back().end, span.end);
      }
    }
    spans_ = std::move(merged);
  }

  Nanos within(Nanos start, Nanos end) const {
    Nanos covered = 0;
    for (auto span = first_after(start); span != spans_.end() && span->start < end; ++span) {
      covered += std::min(span->end, end) - std::max(span->start, start);
    }
    return covered;
  }

  /// The length of the one that was under way at `start` and over by `end`.
  Nanos released_in(Nanos start, Nanos end) const {
    // The device's clock is mapped onto the host's only to a few microseconds.
    constexpr Nanos kSkew = 5000;
    const auto span = first_after(start - kSkew);
    const bool fits = span != spans_.end() && span->start <= start + kSkew && span->end <= end;
    return fits ? std::max<Nanos>(1, span->end - span->start) : 0;
  }

 private:
  struct Span {
    Nanos start;
    Nanos end;
  };

  std::vector<Span>::const_iterator first_after(Nanos time) const {
    return std::ranges::lower_bound(spans_, time, {}, &Span::end);
  }

  std::vector<Span> spans_;
};

class HostActivity {
 public:
  explicit HostActivity(const Profile& profile) {
    for (const auto* events : {&profile.calls, &profile.ranges, &profile.operators}) {
      std::vector<std::optional<Cause>> causes(profile.texts.size());
      for (const HostEvent& event : *events) {
        std::optional<Cause>& cause = causes[event.name];
        if (!cause) cause = cause_named(profile.texts[event.name], events == &profile.calls);
        if (*cause != Cause::kNoGap) blocks_[*cause].add(event);
      }
    }
    // A copy to pageable memory returns only when it is done, whatever its call is named.
    for (const Task& task : profile.tasks) {
      if (task.work == Work::kCopy && task.launch != kNone &&
          profile.texts[task.core] == "to host" &&
          profile.texts[task.name].find("Pageable") != std::string_view::npos) {
        blocks_[Cause::kSync].add(profile.calls[task.launch]);
      }
    }
    for (auto& [cause, blocks] : blocks_) blocks.merge();
  }

  void explain(Gap& gap, const HostEvent* launch) {
    const Nanos end = gap.start + gap.duration;
    if (launch != nullptr && launch->end() <= gap.start) {
      gap.cause = Cause::kQueued;
      return;
    }
    for (const Cause cause : {Cause::kDataLoading, Cause::kCompilation, Cause::kAllocation}) {
      if (2 * blocks_[cause].within(gap.start, end) <= gap.duration) continue;
      gap.cause = cause;
      return;
    }
    if (launch == nullptr) return;
    gap.host_blocked = blocks_[Cause::kSync].released_in(gap.start, launch->start);
    gap.cause = gap.host_blocked > 0 ? Cause::kSync : Cause::kLateLaunch;
  }

 private:
  std::map<Cause, Blocks> blocks_;
};

}  // namespace

void explain_gaps(const DevicePart& device, std::vector<Gap>& gaps) {
  const Profile& profile = *device.profile;
  HostActivity host(profile);
  for (Gap& gap : gaps) {
    const Task& task = device.tasks[gap.task];
    const Task& previous = device.tasks[gap.task - 1];
    if (task.correlation > 0 && task.correlation == previous.correlation) {
      gap.cause = Cause::kGraph;
    } else if (!profile.calls.empty() || !profile.ranges.empty()) {
      host.explain(gap, task.launch != kNone ? &profile.calls[task.launch] : nullptr);
    }
  }
}

}  // namespace opgauge
