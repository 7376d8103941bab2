#include "advise/trust.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "advise/kinds.h"
#include "base/wording.h"

namespace opgauge {
namespace {

using enum Caveat::Severity;

constexpr Nanos kMicro = 1000;
constexpr Nanos kMilli = 1'000'000;
constexpr uint8_t kOnTimes = kOnTimeline | kOnIdle;
constexpr uint8_t kOnAnything = kOnDurations | kOnTimes | kOnCounters;

class Checks {
 public:
  Checks(const DevicePart& device, Trust& trust)
      : device_(device),
        profile_(*device.profile),
        trust_(trust),
        timed_(std::ranges::upper_bound(device.tasks, kNoTime, {}, &Task::start),
               device.tasks.end()) {}

  void run() {
    check_counters();
    trust_.has_timeline = has_starts() && !has_ruined_stamps() && !has_stray_stamps();
    if (trust_.has_timeline) {
      check_overlaps();
      check_warm_up();
      check_graphs();
    }
    check_steps();
    if (profile_.format == "rocprofv3-counters") {
      flag(kNote, "serialised",
           "Collecting counters runs kernels one at a time, so the idle time is the profiler's");
      trust_.doubts.push_back({kOnIdle, true, "counters were collected"});
    }
    if (profile_.has_caveat("no-durations") && total() == 0) {
      trust_.doubts.push_back({kOnAnything, true, "the profile has no durations"});
    }
    if (profile_.has_caveat("unknown-events")) {
      trust_.doubts.push_back({device_.id == kHostDevice ? kOnAnything : kOnTimes, false,
                               "events of unknown kinds were not counted"});
    }
    if (profile_.has_caveat("cut-short") || profile_.has_caveat("skipped-records")) {
      trust_.doubts.push_back({kOnIdle, false, "records that are missing look like idle time"});
    }
  }

 private:
  Caveat& flag(Caveat::Severity severity, std::string kind, std::string message) {
    return trust_.caveats.emplace_back(
        Caveat{severity, std::move(kind), std::move(message), profile_.files[0]});
  }

  std::string label(const Task& task) const {
    return clipped(short_name(profile_.texts[task.name]), 60);
  }

  Nanos total() const {
    Total sum;
    for (const Task& task : device_.tasks) sum.add(task);
    return sum.whole;
  }

  bool has_starts() {
    const auto untimed = std::ssize(device_.tasks) - std::ssize(timed_);
    if (untimed > 0 && !timed_.empty()) {
      flag(kWarning, "missing-starts", "Tasks have no start time; the timeline leaves them out")
          .count = untimed;
      trust_.doubts.push_back({kOnTimes, false, "some tasks have no start time"});
    }
    return !timed_.empty();
  }

  /// A spreadsheet keeps 15 digits, or the six that it shows.
  bool has_ruined_stamps() {
    constexpr Nanos kSixteenDigits = 1'000'000'000'000'000'000;
    const auto is_round = [](const Task& task) { return task.start % (10 * kMicro) == 0; };
    const auto collides = [](const Task& a, const Task& b) {
      return a.stream == b.stream && b.start < a.start + a.duration &&
             b.duration % (10 * kMicro) != 0;
    };
    const bool are_rounded = profile_.format.starts_with("ascend") &&
                             timed_[0].start > kSixteenDigits && timed_.size() >= 6 &&
                             std::ranges::all_of(timed_, is_round) &&
                             std::ranges::adjacent_find(timed_, collides) != timed_.end();
    if (!profile_.has_exponent_stamps && !are_rounded) return false;
    const bool has_own_durations = !profile_.format.starts_with("rocprof");
    flag(has_own_durations ? kWarning : kBroken, "spreadsheet-timestamps",
         fmt::format("A spreadsheet rounded the time stamps, so {}; use the profiler's own file",
                     has_own_durations ? "the timeline is lost, but the durations hold"
                                       : "every duration is wrong"));
    trust_.doubts.push_back({has_own_durations ? kOnTimes : kOnAnything, true,
                             "a spreadsheet rounded the time stamps"});
    if (!has_own_durations) trust_.has_bad_duration.flip();
    return true;
  }

  bool has_stray_stamps() {
    constexpr Nanos kWeek = 7LL * 86'400 * 1000 * kMilli;
    if (timed_.back().start - timed_.front().start < kWeek) return false;
    flag(kWarning, "stray-timestamps",
         fmt::format("The timeline is lost: {} starts over a week before {}", label(timed_.front()),
                     label(timed_.back())));
    trust_.doubts.push_back({kOnTimes, true, "some time stamps are impossible"});
    return true;
  }

  /// Old chips' tools sum two kinds of core, so twice the duration is still usual.
  void check_counters() {
    Caveat caveat{kWarning, "counters-exceed-task",
                  "Counters report far more core time than their task lasted, and were ignored",
                  profile_.files[0]};
    for (const char* field : {"aicore_time", "aiv_time"}) {
      const std::span<const double> times = device_.counter(field);
      for (size_t i = 0; i < times.size(); ++i) {
        const Task& task = device_.tasks[i];
        const bool exceeds =
            times[i] * kMicro > static_cast<double>(3 * task.duration + 5 * kMicro);
        if (!exceeds || trust_.has_bad_counters[i]) continue;
        trust_.has_bad_counters[i] = true;
        if (++caveat.count > static_cast<int64_t>(Caveat::kMostPlaces)) continue;
        caveat.places.push_back(fmt::format("{}: {} of {} in {}", label(task), field,
                                            duration_text(times[i] * kMicro),
                                            duration_text(task.duration)));
      }
    }
    if (caveat.count > 0) trust_.caveats.push_back(std::move(caveat));
  }

  /// A stream runs one task at a time, but a launch may overlap the tail of the one before, and a
  /// queue or a graph may run a few side by side.
  void check_overlaps() {
    if (device_.id == kHostDevice) return;
    Caveat caveat{kWarning, "impossible-overlap",
                  "Tasks run far past the next ones on their stream, so their durations and the "
                  "totals are suspect",
                  profile_.files[0]};
    std::unordered_map<int32_t, const Task*> previous;
    for (const Task& task : timed_) {
      if (task.stream == kNone || !task.is_execution) continue;
      const Task* outer = std::exchange(previous[task.stream], &task);
      if (outer == nullptr || outer->work != Work::kCompute) continue;
      const Nanos overlap = outer->start + outer->duration - task.start;
      if (overlap < std::max({100 * kMicro, outer->duration / 2, 10 * task.duration})) continue;
      trust_.has_bad_duration[outer - device_.tasks.data()] = true;
      if (++caveat.count > static_cast<int64_t>(Caveat::kMostPlaces)) continue;
      caveat.places.push_back(fmt::format("{} lasts {}, and overlaps {} on stream {}",
                                          label(*outer), duration_text(outer->duration),
                                          label(task), task.stream));
    }
    if (caveat.count == 0) return;
    trust_.caveats.push_back(std::move(caveat));
    trust_.doubts.push_back({kOnDurations | kOnTimes, false, "some durations overlap impossibly"});
  }

  std::optional<std::string> slow_first_step(Nanos span) const {
    std::vector<Nanos> starts;
    int32_t step = kNone;
    for (const Task& task : timed_) {
      if (task.step <= step) continue;
      step = task.step;
      starts.push_back(task.start);
    }
    if (starts.size() < 2) return std::nullopt;
    const Nanos first = starts[1] - starts[0];
    const Nanos usual = (timed_[0].start + span - starts[1]) / (std::ssize(starts) - 1);
    if (first < 100 * kMilli || 2 * first < span || first < 5 * usual) return std::nullopt;
    return fmt::format("the first step takes {} and the others {}", duration_text(first),
                       duration_text(usual));
  }

  void check_warm_up() {
    Nanos busy_until = timed_[0].start;
    Nanos paused = 0;
    int64_t pauses = 0;
    for (const Task& task : timed_) {
      if (const Nanos gap = task.start - busy_until; gap > 200 * kMilli) {
        paused += gap;
        ++pauses;
      }
      busy_until = std::max(busy_until, profile_.end_of(task));
    }
    const Nanos span = busy_until - timed_[0].start;
    auto evidence = slow_first_step(span);
    // A pause in every step is the program's own, and not its start.
    const bool has_steps = timed_.back().step != timed_.front().step;
    if (!evidence && !has_steps && pauses <= 10 && paused > span / 5 * 4) {
      evidence = fmt::format("{} of {} are in {} long {}", duration_text(paused),
                             duration_text(span), pauses, pauses == 1 ? "pause" : "pauses");
    }
    if (!evidence) return;
    flag(kWarning, "warm-up",
         fmt::format("Warm-up, or a pause, swamps the trace: {}. Profile steady steps", *evidence));
    trust_.doubts.push_back({kOnIdle, true, "warm-up swamps the trace"});
    trust_.doubts.push_back({kOnTimeline, false, "the trace is mostly warm-up"});
  }

  void check_graphs() {
    constexpr int64_t kFewestNodes = 4;
    std::vector<int64_t> launches;
    for (const Task& task : timed_) {
      if (task.correlation > 0 && task.is_execution) launches.push_back(task.correlation);
    }
    std::ranges::sort(launches);
    int64_t replayed = 0;
    for (auto first = launches.begin(); first != launches.end();) {
      const auto last =
          std::find_if(first, launches.end(), [&](int64_t id) { return id != *first; });
      if (last - first >= kFewestNodes) replayed += last - first;
      first = last;
    }
    if (replayed == 0) return;
    flag(kNote, "graph-replay",
         "Kernels were replayed from graphs: they have no operator, and tracing widens their gaps")
        .count = replayed;
    trust_.doubts.push_back(
        {kOnIdle, false, "under graph replay, the profiler itself adds idle time"});
  }

  /// A step that only just began when the capture ended is no fault.
  void check_steps() {
    if (profile_.steps.empty() || device_.id == kHostDevice) return;
    std::set<int32_t> used;
    for (const Task& task : device_.tasks) used.insert(task.step);
    std::set<int32_t> empty;
    std::set<int32_t> all;
    for (const Step& step : profile_.steps) {
      const Step& first = profile_.steps.front();
      const bool is_stub =
          &step == &profile_.steps.back() && step.end - step.start < (first.end - first.start) / 10;
      if (is_stub && !used.contains(step.id)) continue;
      all.insert(step.id);
      if (!used.contains(step.id)) empty.insert(step.id);
    }
    if (empty.empty()) return;
    const bool is_broken = empty.size() >= 2 && 2 * empty.size() > all.size();
    std::string message =
        fmt::format("{} of {} steps are empty on the device", empty.size(), all.size());
    const Task longest = std::ranges::max(device_.tasks, {}, &Task::duration);
    if (is_broken && longest.duration > total() / 10 * 9) {
      message += fmt::format(", and one run of {} is nearly all of the time", label(longest));
    }
    Caveat& caveat = flag(is_broken ? kBroken : kWarning, "empty-steps",
                          is_broken ? "The capture looks broken: " + message : message);
    for (const int32_t id : empty) {
      if (caveat.places.size() < Caveat::kMostPlaces)
        caveat.places.push_back(fmt::format("step {}", id));
    }
    trust_.doubts.push_back({is_broken ? kOnAnything : kOnTimes, is_broken, "steps are empty"});
  }

  const DevicePart& device_;
  const Profile& profile_;
  Trust& trust_;
  std::span<const Task> timed_;
};

}  // namespace

Trust::Trust(const DevicePart& device)
    : has_bad_duration(device.tasks.size()), has_bad_counters(device.tasks.size()) {
  Checks(device, *this).run();
}

const std::string* Trust::withheld(uint8_t bases) const {
  for (const Doubt& doubt : doubts) {
    if (doubt.withholds && (doubt.bases & bases) != 0) return &doubt.reason;
  }
  return nullptr;
}

std::vector<Caveat> check_emptiness(const Profile& profile) {
  const auto is_operator = [&](const Task& task) {
    return task.is_execution && profile.texts[task.core] != "PLACE_HOLDER_SQE";
  };
  if (std::ranges::any_of(profile.tasks, is_operator) || profile.has_caveat("unknown-events"))
    return {};
  const std::string& file = profile.files[0];
  const auto launches = std::ranges::count_if(profile.calls, [&](const HostEvent& call) {
    return profile.texts[call.name].find("Launch") != std::string_view::npos;
  });
  if (launches > 0) {
    return {{kBroken, "profiling-failed",
             "Profiling failed: kernels were launched, but none was recorded on the device", file,
             launches}};
  }
  if (profile.has_caveat("skipped-records") || profile.has_caveat("cut-short")) {
    return {{kBroken, "nothing-read", "No kernel could be read", file}};
  }
  return {{kNote, "no-kernels",
           profile.vendor == Vendor::kCpu ? "No kernel ran on a device, so this is the host's time"
                                          : "No kernel ran while the profiler was recording",
           file}};
}

}  // namespace opgauge
