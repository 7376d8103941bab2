#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.h"
#include "profile/export/event_list.h"
#include "profile/export/export.h"

namespace opgauge {
namespace {

/// "8,16;4" as [[8,16],[4]]. An entry that is no list of sizes becomes an empty one.
std::string shapes_list(std::string_view shapes) {
  std::vector<std::string> entries;
  for (const std::string& shape : split(shapes, ';')) {
    std::vector<int64_t> sizes;
    for (const std::string& size : split(shape, ','))
      sizes.push_back(parse_integer(size).value_or(-1));
    entries.push_back(std::ranges::min(sizes) < 0 ? "[]"
                                                  : "[" + join(numerals_of(sizes), ",") + "]");
  }
  return "[" + join(entries, ",") + "]";
}

std::string texts_list(std::string_view texts) {
  std::vector<std::string> entries = split(texts, ';');
  for (std::string& entry : entries) entry = json_text(entry);
  return "[" + join(entries, ",") + "]";
}

/// Viewers read times as doubles, which lose the end of an epoch's, so they count from here.
Nanos earliest_time(const Capture& capture) {
  Nanos first = INT64_MAX;
  for (const auto& profile : capture.profiles) {
    for (const Task& task : profile->tasks)
      first = task.start != kNoTime ? std::min(first, task.start) : first;
    for (const auto* events : {&profile->operators, &profile->calls, &profile->ranges}) {
      for (const HostEvent& event : *events) first = std::min(first, event.start);
    }
  }
  return first != INT64_MAX ? first : 0;
}

class TraceWriter {
 public:
  TraceWriter(const Capture& capture, Draft& file)
      : capture_(capture),
        base_(earliest_time(capture)),
        events_(file,
                fmt::format(R"({{"displayTimeUnit":"ns","baseTimeNanoseconds":{},"traceEvents":[)",
                            base_)) {}

  void write() {
    int64_t process = 0;
    for (const DevicePart& device : capture_.devices) {
      if (device.id != kHostDevice) write_device(device, process++);
    }
    for (const auto& profile : capture_.profiles) write_host(*profile, process++);
    events_.close("]}");
  }

 private:
  void name(std::string_view what, int64_t process, int64_t thread, std::string_view label) {
    events_.add(
        fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                    process, thread, json_text(label)));
  }

  void slice(std::string_view category, std::string_view label, int64_t process, int64_t thread,
             Nanos start, Nanos duration, const std::vector<std::string>& arguments) {
    events_.add(fmt::format(
        R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
        category, json_text(label), process, thread, micros_text(start - base_),
        micros_text(duration), join(arguments, ",")));
  }

  static void add_shapes(const Profile& profile, uint32_t index,
                         std::vector<std::string>& arguments) {
    const CallSignature& signature = profile.signatures[index];
    if (signature.input_shapes == 0) return;
    arguments.push_back("\"Input Dims\":" + shapes_list(profile.texts[signature.input_shapes]));
    arguments.push_back("\"Input type\":" + texts_list(profile.texts[signature.input_types]));
    if (signature.arguments != 0)
      arguments.push_back("\"Concrete Inputs\":" + texts_list(profile.texts[signature.arguments]));
  }

  void add_correlation(const Profile& profile, int64_t id, std::vector<std::string>& arguments) {
    if (id == kNone) return;
    const auto entry = correlations_.try_emplace({&profile, id}, correlations_.size() + 1).first;
    arguments.push_back(fmt::format("\"correlation\":{}", entry->second));
  }

  /// A viewer drops slices that overlap on one track, so those get another. Tasks without a start
  /// are laid end to end.
  void write_device(const DevicePart& device, int64_t process) {
    const Profile& profile = *device.profile;
    const bool is_timed = !profile.has_exponent_stamps;
    name("process", process, 0,
         device.label + (is_timed && device.tasks[0].start != kNoTime ? "" : " (order only)"));
    std::map<int32_t, std::multimap<Nanos, int64_t>>
        tracks;  // By stream, then by when each is free.
    int64_t track_count = 0;
    Nanos untimed_end = base_;
    for (const Task& task : device.tasks) {
      const bool has_start = is_timed && task.start != kNoTime;
      const Nanos start =
          has_start ? task.start : std::exchange(untimed_end, untimed_end + task.duration);
      auto& free_at = tracks[task.stream];
      int64_t track = track_count + 1;
      if (const auto after = free_at.upper_bound(start); after != free_at.begin()) {
        track = free_at.extract(std::prev(after)).mapped();
      } else {
        ++track_count;
        name("thread", process, track,
             task.stream != kNone ? fmt::format("stream {}", task.stream) : "other tasks");
      }
      free_at.emplace(start + task.duration, track);
      std::vector<std::string> arguments{fmt::format("\"device\":{}", process)};
      if (task.stream != kNone) arguments.push_back(fmt::format("\"stream\":{}", task.stream));
      if (task.type != 0)
        arguments.push_back("\"operator\":" + json_text(profile.texts[task.type]));
      if (task.count != 1) arguments.push_back(fmt::format("\"calls\":{}", task.count));
      add_correlation(profile, task.correlation, arguments);
      add_shapes(profile, task.signature, arguments);
      slice(task.is_execution ? "kernel" : "gpu_memcpy", profile.texts[task.name], process, track,
            start, task.duration, arguments);
    }
  }

  void write_host(const Profile& profile, int64_t process) {
    if (profile.operators.empty() && profile.calls.empty() && profile.ranges.empty()) return;
    name("process", process, 0,
         profile.rank ? fmt::format("host of rank {}", *profile.rank) : "host");
    const std::array<std::pair<const char*, const std::vector<HostEvent>*>, 3> kinds{
        {{"user_annotation", &profile.ranges},
         {"cpu_op", &profile.operators},
         {"cuda_runtime", &profile.calls}}};
    for (const auto& [category, events] : kinds) {
      for (const HostEvent& event : *events) {
        std::vector<std::string> arguments;
        if (events == &profile.calls) add_correlation(profile, event.correlation, arguments);
        add_shapes(profile, event.signature, arguments);
        slice(category, profile.texts[event.name], process, static_cast<uint32_t>(event.thread),
              event.start, event.duration, arguments);
      }
    }
  }

  const Capture& capture_;
  Nanos base_;
  EventList events_;
  std::map<std::pair<const Profile*, int64_t>, size_t> correlations_;
};

}  // namespace

void write_trace(const Capture& capture, Draft& file) { TraceWriter(capture, file).write(); }

}  // namespace opgauge
