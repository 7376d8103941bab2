#include "profile/link.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/large_vector.h"
#include "base/seek.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// By thread and start, the outer first.
void sort_operators(std::vector<HostEvent>& operators) {
  // Until the parents are known, the field keeps equal events in the file's order.
  std::map<int32_t, size_t> places;
  for (int32_t position = 0; HostEvent & event : operators) {
    event.parent = position++;
    ++places[event.thread];
  }
  for (size_t first = 0; auto& [thread, place] : places) first += std::exchange(place, first);
  std::vector<HostEvent> by_thread;
  reserve_large(by_thread, operators.size());
  by_thread.resize(operators.size());
  for (const HostEvent& event : operators) by_thread[places[event.thread]++] = event;
  operators = std::move(by_thread);
  const auto order = [](const HostEvent& event) {
    return std::tuple(event.start, -event.duration, event.parent);
  };
  for (size_t first = 0; const auto& [thread, end] : places) {
    const std::span events(operators.data() + std::exchange(first, end), operators.data() + end);
    if (!std::ranges::is_sorted(events, {}, order)) std::ranges::sort(events, {}, order);
  }
}

/// Gives each operator the innermost one around it.
void nest(std::vector<HostEvent>& operators) {
  sort_operators(operators);
  for (int32_t index = 0; index < std::ssize(operators); ++index) {
    HostEvent& event = operators[index];
    int32_t outer = index > 0 && operators[index - 1].thread == event.thread ? index - 1 : kNone;
    while (outer != kNone &&
           (operators[outer].end() <= event.start || operators[outer].end() < event.end())) {
      outer = operators[outer].parent;
    }
    event.parent = outer;
  }
}

int32_t operator_around(const std::vector<HostEvent>& operators, const HostEvent& call,
                        size_t& finger) {
  finger = seek(operators, finger, [&](const HostEvent& event) {
    return std::pair(event.thread, event.start) <= std::pair(call.thread, call.start);
  });
  auto index = static_cast<int32_t>(finger) - 1;
  if (index == kNone || operators[index].thread != call.thread) return kNone;
  while (index != kNone && operators[index].end() < call.end()) index = operators[index].parent;
  return index;
}

std::optional<int32_t> step_number(std::string_view name) {
  constexpr std::string_view kPrefix = "ProfilerStep#";
  int32_t number = 0;
  if (!name.starts_with(kPrefix) ||
      std::from_chars(name.begin() + kPrefix.size(), name.end(), number).ec != std::errc()) {
    return std::nullopt;
  }
  return number;
}

void link_launches(Profile& profile) {
  if (profile.calls.empty()) return;
  std::vector<int64_t> ids;
  for (const Task& task : profile.tasks) {
    if (task.correlation != kNone) ids.push_back(task.correlation);
  }
  std::ranges::sort(ids);
  size_t id_finger = 0;
  const auto position = [&](int64_t id) {
    return id_finger = seek(ids, id_finger, [id](int64_t other) { return other < id; });
  };
  std::vector<int32_t> launches(ids.size(), kNone);
  for (int32_t index = 0; index < std::ssize(profile.calls); ++index) {
    const int64_t id = profile.calls[index].correlation;
    const auto at = position(id);
    if (at < ids.size() && ids[at] == id && launches[at] == kNone) launches[at] = index;
  }
  size_t finger = 0;
  for (Task& task : profile.tasks) {
    if (task.correlation != kNone) task.launch = launches[position(task.correlation)];
    if (task.launch == kNone) continue;
    const int32_t caller = operator_around(profile.operators, profile.calls[task.launch], finger);
    if (caller == kNone || step_number(profile.texts[profile.operators[caller].name])) continue;
    task.caller = caller;
    task.type = profile.operators[caller].name;
    if (task.signature == 0) task.signature = profile.operators[caller].signature;
  }
}

void link_steps(Profile& profile) {
  for (const auto* events : {&profile.ranges, &profile.operators}) {
    for (const HostEvent& event : *events) {
      if (const auto id = step_number(profile.texts[event.name])) {
        profile.steps.push_back({*id, event.start, event.end()});
      }
    }
  }
  if (profile.steps.empty()) return;
  std::ranges::sort(profile.steps, {}, &Step::start);
  for (Task& task : profile.tasks) {
    const Nanos time = task.launch != kNone ? profile.calls[task.launch].start : task.start;
    const auto after = std::ranges::upper_bound(profile.steps, time, {}, &Step::start);
    if (after != profile.steps.begin()) task.step = (after - 1)->id;
  }
}

Work work_named(std::string_view name) {
  const std::string lower = lowercase(name.substr(0, std::min<size_t>(name.find('('), 100)));
  for (const std::string_view sign :
       {"nccl", "rccl", "hcom_", "hccl", "msccl", "nvshmem", "cross_device_reduce", "deep_ep::"}) {
    if (lower.find(sign) != std::string::npos) return Work::kCommunication;
  }
  const bool is_copy =
      lower.starts_with("__amd_rocclr_copy") || lower.starts_with("__amd_rocclr_fill");
  return is_copy ? Work::kCopy : Work::kCompute;
}

void classify_work(Profile& profile) {
  std::vector<std::optional<Work>> works(profile.texts.size());
  for (Task& task : profile.tasks) {
    if (task.work != Work::kCompute) continue;
    const TextId name = profile.operator_of(task);
    std::optional<Work>& work = works[name];
    if (!work) work = work_named(profile.texts[name]);
    task.work = *work;
  }
}

void adopt_host_operators(Profile& profile) {
  profile.vendor = Vendor::kCpu;
  const std::vector<Nanos> own = self_times(profile);
  for (int32_t index = 0; index < std::ssize(profile.operators); ++index) {
    const HostEvent& event = profile.operators[index];
    if (step_number(profile.texts[event.name])) continue;
    profile.tasks.push_back({.start = event.start,
                             .duration = own[index],
                             .name = event.name,
                             .type = event.name,
                             .signature = event.signature,
                             .device = kHostDevice,
                             .stream = event.thread,
                             .caller = index,
                             .is_execution = false});
  }
}

template <typename T>
void reorder(std::vector<T>& values, const std::vector<uint32_t>& order, std::vector<T>& spare) {
  spare.resize(order.size());
  for (size_t i = 0; i < order.size(); ++i) spare[i] = values[order[i]];
  values.swap(spare);
}

void sort_tasks(Profile& profile) {
  for (auto& [field, counter] : profile.counters) {
    if (!counter.values.empty()) counter.values.resize(profile.tasks.size(), std::nan(""));
  }
  const auto place = [](const Task& task) { return std::pair(task.device, task.start); };
  if (std::ranges::is_sorted(profile.tasks, {}, place)) return;
  std::vector<std::tuple<int32_t, Nanos, uint32_t>> keys;
  keys.reserve(profile.tasks.size());
  for (const Task& task : profile.tasks) keys.emplace_back(task.device, task.start, keys.size());
  std::ranges::sort(keys);
  std::vector<uint32_t> order(keys.size());
  std::ranges::transform(keys, order.begin(), [](const auto& key) { return std::get<2>(key); });
  std::vector<Task> spare_tasks;
  reorder(profile.tasks, order, spare_tasks);
  std::vector<double> spare;
  for (auto& [field, counter] : profile.counters) {
    if (!counter.values.empty()) reorder(counter.values, order, spare);
  }
}

}  // namespace

std::vector<Nanos> self_times(const Profile& profile) {
  std::vector<Nanos> own(profile.operators.size());
  for (size_t index = 0; index < own.size(); ++index) {
    const HostEvent& event = profile.operators[index];
    own[index] += event.duration;
    if (event.parent != kNone) own[event.parent] -= event.duration;
  }
  for (Nanos& time : own) time = std::max<Nanos>(time, 0);
  return own;
}

void link(Profile& profile) {
  nest(profile.operators);
  link_launches(profile);
  if (profile.tasks.empty() && !profile.operators.empty()) adopt_host_operators(profile);
  link_steps(profile);
  classify_work(profile);
  sort_tasks(profile);
}

}  // namespace opgauge
