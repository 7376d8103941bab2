#include <algorithm>
#include <tuple>

#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

template <typename Tasks, typename Entry>
KeyIndex index_of(const Tasks& tasks, const Entry& entry_for) {
  std::vector<KeyIndex::Entry> entries;
  entries.reserve(tasks.size());
  for (const auto& task : tasks)
    entries.push_back(entry_for(task, static_cast<uint32_t>(entries.size())));
  return KeyIndex(entries);
}

void gather_tasks(Device& device) {
  std::vector<DeviceTask>& tasks = device.tasks;
  tasks = std::move(device.logged);
  std::vector<DeviceTask> control =
      device.folder.chip == 4 ? control_tasks(device) : std::vector<DeviceTask>();
  for (auto* more : {&device.vector_logged, &device.cpu_tasks, &device.subtasks, &control}) {
    tasks.insert(tasks.end(), more->begin(), more->end());
    *more = {};
  }
  assign_batches(device.track.flips, tasks, &DeviceTask::start);
  std::ranges::sort(tasks, {}, [](const DeviceTask& task) {
    return std::tuple(task.start, task.key.id(), ~task.context);
  });
}

/// Where ids recur, equal numbers of tasks are matched in order, which no clock's error can upset.
void match_hosts(Device& device, const KeyIndex& runs) {
  const KeyIndex hosts = index_of(device.host_tasks, [](const HostTask& task, uint32_t index) {
    return KeyIndex::Entry{task.key.id(), kNoId, index, task.time};
  });
  runs.each_group([&](KeyIndex::Group group) {
    const KeyIndex::Group asked = hosts.find(group[0].id);
    const DeviceTask* previous = nullptr;
    for (size_t i = 0; i < group.size() && !asked.empty(); ++i) {
      DeviceTask& task = device.tasks[group[i].index];
      task.host = &device.host_tasks[asked.size() == group.size() ? asked[i].index
                                                                  : latest(asked, task.start)];
      if (previous != nullptr && previous->host == task.host) task.run = previous->run + 1;
      previous = &task;
    }
  });
}

void adopt_subtasks(Device& device, const KeyIndex& runs) {
  std::vector<std::pair<DeviceTask*, const DeviceTask*>> firsts;
  for (DeviceTask& task : device.tasks) {
    if (task.context == kNoId) continue;
    task.stands_for_whole = task.context == 0;
    const int32_t around = latest(runs.find(task.key.id()), task.start);
    if (around == kNone || device.tasks[around].end < task.start) continue;
    DeviceTask& whole = device.tasks[around];
    task.host = whole.host;
    task.run = whole.run;
    whole.is_replaced = task.context == 0 && (whole.is_replaced || !whole.has_subtasks);
    whole.has_subtasks = true;
    if (task.context == 0) firsts.emplace_back(&task, &whole);
  }
  for (const auto& [first, whole] : firsts) first->stands_for_whole = whole->is_replaced;
}

const Operator* operator_of(const Host& host, const DeviceTask& task) {
  if (task.host == nullptr) return nullptr;
  int32_t op = kNone;
  if (task.context == kNoId) {
    if (!task.is_replaced || !task.host->is_mixed) op = task.host->op;
  } else if (task.stands_for_whole && task.host->is_mixed) {
    op = task.host->op;
  } else if (task.host->node != kNone && task.host->communication == kNone) {
    const auto found = host.context_operators.find(uint64_t{task.context} << 32 | task.host->node);
    if (found != host.context_operators.end()) op = found->second;
  }
  return op != kNone ? &host.operators[op] : nullptr;
}

void attach_in_order(Device& device) {
  // As in msprof, the vector core's counters are shown only if there are no others.
  if (device.counters.empty()) device.counters = std::move(device.vector_counters);
  RunQueue queue(device.host, device.tasks);
  for (int32_t index = 0; index < std::ssize(device.counters); ++index) {
    const int32_t task = queue.next(device.counters[index].key);
    if (task != kNone) device.tasks[task].counters = index;
  }
}

/// A mixed kernel's counters can name the whole task or its sub-task.
void attach_by_time(Device& device, const KeyIndex& runs) {
  assign_batches(device.track.flips, device.counters, &CounterRecord::end);
  for (int32_t index = 0; index < std::ssize(device.counters); ++index) {
    const CounterRecord& record = device.counters[index];
    const bool may_be_mixed = record.context == 0 || record.context == kNoId;
    for (const uint32_t context :
         {record.context, may_be_mixed ? ~record.context : record.context}) {
      const int32_t task = latest(runs.find(record.key.id(), context), record.end);
      if (task == kNone || !runs_on_cores(device.host, device.tasks[task])) continue;
      if (device.tasks[task].counters == kNone) device.tasks[task].counters = index;
      break;
    }
  }
}

void note_unmatched(const Device& device, Caveats& caveats) {
  std::vector<bool> has_run(device.host_tasks.size());
  for (const DeviceTask& task : device.tasks) {
    if (task.host != nullptr) has_run[task.host - device.host_tasks.data()] = true;
  }
  Caveat lost{Caveat::Severity::kWarning, "unmatched-operators",
              "Operators that the host launched are not in the device's log", device.folder.path};
  for (size_t index = 0; index < has_run.size(); ++index) {
    const int32_t op = device.host_tasks[index].op;
    if (has_run[index] || op == kNone || ++lost.count > int64_t{Caveat::kMostPlaces}) continue;
    lost.places.emplace_back(device.host.texts[device.host.operators[op].name]);
  }
  if (lost.count > 0) caveats.push_back(lost);
}

}  // namespace

void join_tasks(Device& device, Caveats& caveats) {
  gather_tasks(device);
  const KeyIndex runs = index_of(device.tasks, [](const DeviceTask& task, uint32_t index) {
    return KeyIndex::Entry{task.key.id(), task.context, index, task.start};
  });
  match_hosts(device, runs);
  adopt_subtasks(device, runs);
  for (DeviceTask& task : device.tasks) task.op = operator_of(device.host, task);
  if (kStarsChips.has(device.folder.chip)) {
    attach_by_time(device, runs);
  } else {
    attach_in_order(device);
  }
  if (!device.iteration) note_unmatched(device, caveats);
  for (DeviceTask& task : device.tasks) {
    const uint32_t model = task.host != nullptr ? task.host->model : kNoId;
    const bool is_foreign = device.model() != kNoId && model != kNoId && model != device.model();
    task.is_shown = !is_foreign && device.is_wanted(task.start, task.end);
  }
}

}  // namespace opgauge::ascend
