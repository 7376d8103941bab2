#include <algorithm>

#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

enum State : uint8_t { kReceived, kStarted, kEnded };
constexpr uint16_t kCpuTask = 1;

/// When a task was last seen in each state.
using Seen = std::array<std::optional<Moment>, 5>;

/// Calls `close` at each `last` state, with the states of that task since the previous one.
void follow(const std::vector<TaskState>& states, uint16_t last, bool keeps_first,
            const std::function<void(const TaskState&, const Seen&)>& close) {
  std::vector<KeyIndex::Entry> entries;
  entries.reserve(states.size());
  for (const TaskState& one : states) {
    entries.push_back({one.key.id(), one.type, static_cast<uint32_t>(entries.size()), one.time});
  }
  KeyIndex(entries).each_group([&](KeyIndex::Group group) {
    Seen seen;
    for (const KeyIndex::Entry& entry : group) {
      const TaskState& one = states[entry.index];
      if (one.state == last) {
        close(one, std::exchange(seen, {}));
      } else if (one.state < seen.size() && !(keeps_first && seen[one.state])) {
        seen[one.state] = one.time;
      }
    }
  });
}

DeviceTask task_until(const TaskState& end, Moment start, uint8_t type) {
  return {.start = start,
          .end = end.time,
          .key = end.key,
          .types = Numbering::kOldEntryType,
          .type = type};
}

}  // namespace

void pair_cpu_tasks(Device& device, Caveats&) {
  follow(device.track.task_states, kEnded, false, [&](const TaskState& end, const Seen& seen) {
    const auto start = seen[kStarted];
    if (start && end.type == kCpuTask)
      device.cpu_tasks.push_back(task_until(end, *start, kCpuTask));
  });
}

std::vector<DeviceTask> control_tasks(const Device& device) {
  constexpr std::array<uint16_t, 5> kModelControl{12, 13, 72, 101, 116};
  constexpr uint8_t kPlaceHolder = 3;
  std::vector<DeviceTask> tasks;
  follow(device.track.task_states, kEnded, false, [&](const TaskState& end, const Seen& seen) {
    const auto start = seen[kReceived];
    if (start && std::ranges::count(kModelControl, end.type) > 0)
      tasks.push_back(task_until(end, *start, kPlaceHolder));
  });
  return tasks;
}

void follow_schedule(Device& device, Caveats&) {
  enum Step : uint8_t { kWaiting = 1, kRunning, kComplete, kPending };
  follow(device.track.schedule, kComplete, false, [&](const TaskState& end, const Seen& seen) {
    const auto start = seen[kRunning];
    if (!start) return;
    device.logged.push_back(task_until(end, *start, static_cast<uint8_t>(end.type)));
    if (!device.is_wanted(*start, end.time)) return;
    device.scheduled.push_back({end.key, end.type == kCpuTask, *start, end.time - *start,
                                *start - seen[kWaiting].value_or(*start),
                                end.time - seen[kPending].value_or(end.time)});
  });
}

void follow_copies(Device& device, Caveats&) {
  follow(device.track.copy_states, kEnded, true, [&](const TaskState& end, const Seen& seen) {
    const auto received = seen[kReceived];
    const auto start = seen[kStarted];
    if (received && start && device.is_wanted(*start, end.time))
      device.copies.push_back({*received, *start, end.time, end.key});
  });
  std::ranges::sort(device.copies, {}, &Copy::start);
}

void read_block_counts(Device& device, Caveats&) {
  std::vector<BlockCount> counts = device.track.block_counts;
  assign_batches(device.track.flips, counts, &BlockCount::time);
  for (const BlockCount& count : counts)
    device.blocks[count.key.id()] = Blocks::packed(count.packed);
}

}  // namespace opgauge::ascend
