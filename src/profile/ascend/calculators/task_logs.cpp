#include <algorithm>

#include "base/large_vector.h"
#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

/// A line of a task log. It sorts by time, and an end after a start of the same time.
KeyIndex::Entry log_entry(TaskKey key, uint32_t context, Moment time, bool is_end, uint8_t type,
                          uint16_t thread = 0) {
  return {key.id(), context, (is_end ? 1U << 31 : 0U) | uint32_t{thread} << 8 | type, time};
}
bool is_end(const KeyIndex::Entry& entry) { return entry.index >> 31 != 0; }
uint16_t thread_of(const KeyIndex::Entry& entry) { return entry.index >> 8 & 0xFFFF; }

DeviceTask task_from(const KeyIndex::Entry& entry, Moment start, Numbering types) {
  return {.start = start,
          .end = entry.time,
          .key = {static_cast<uint32_t>(entry.id), static_cast<uint16_t>(entry.id >> 48)},
          .context = entry.context,
          .types = types,
          .type = static_cast<uint8_t>(entry.index)};
}

void note_unpaired(const Device& device, size_t count, Caveats& caveats) {
  // An iteration's edges cut tasks in two by design.
  if (count == 0 || device.iteration) return;
  tally(caveats, {Caveat::Severity::kNote, "unpaired-records",
                  "Tasks with only a start or only an end were left out", device.folder.path,
                  static_cast<int64_t>(count)});
}

/// An end closes the latest open start.
std::vector<DeviceTask> paired(const Device& device, const std::vector<KeyIndex::Entry>& log,
                               Caveats& caveats) {
  std::vector<DeviceTask> tasks;
  reserve_large(tasks, log.size() / 2 + device.subtask_log.size() / 2);
  std::vector<Moment> open;
  KeyIndex(log).each_group([&](KeyIndex::Group group) {
    open.clear();
    for (const KeyIndex::Entry& entry : group) {
      if (!is_end(entry)) open.push_back(entry.time);
      if (!is_end(entry) || open.empty()) continue;
      tasks.push_back(task_from(entry, open.back(), entry_types_of(device.folder.chip)));
      open.pop_back();
    }
  });
  note_unpaired(device, log.size() - 2 * tasks.size(), caveats);
  return tasks;
}

std::vector<DeviceTask> hwts_tasks(const Device& device, std::string_view file, Caveats& caveats) {
  constexpr Layout kLayout{64, 2, kDeviceMagic, false};
  std::vector<KeyIndex::Entry> log;
  int expected = kNone;
  device.folder.data.each_record(file, kLayout, caveats, [&](const Record& record) {
    const int rolling = record.u8(0) >> 4;
    if (expected != kNone && rolling != expected) record.skip("records were lost before this one");
    expected = (rolling + 1) % 16;
    const int kind = record.u8(0) & 7;
    if (kind > 1) return;
    const TaskKey key{record.u16(6), static_cast<uint16_t>(record.u32(16) & 0x7FF)};
    log.push_back(log_entry(key, kNoId, device.moment(record.u64(8)), kind == 1, record.u8(1)));
  });
  return paired(device, log, caveats);
}

}  // namespace

void narrow_to_iteration(Device& device, Caveats&) {
  if (device.iteration) device.wanted_records = {device.iteration->start, device.iteration->end};
}

void pair_stars_log(Device& device, Caveats& caveats) {
  enum Kind : uint8_t { kStart = 0, kEnd = 1, kSubtaskStart = 34, kSubtaskEnd = 35 };
  const bool has_long_ids = kLongIdChips.has(device.folder.chip);
  const Layout layout{has_long_ids ? 32U : 64U, 2, kDeviceMagic};
  std::vector<KeyIndex::Entry> log;
  reserve_large(log, device.folder.data.likely_records("stars_soc.data", layout));
  device.folder.data.each_record("stars_soc.data", layout, caveats, [&](const Record& record) {
    const int kind = record.u8(0) & 63;
    const uint8_t type = record.u16(0) >> 10;
    const Moment time = device.moment(record.u64(8));
    if (time < device.wanted_records.first || time > device.wanted_records.second) return;
    if (kind == kStart || kind == kEnd) {
      log.push_back(log_entry(device.key_in(record, 4, type), kNoId, time, kind == kEnd, type));
    } else if (kind == kSubtaskStart || kind == kSubtaskEnd) {
      device.subtask_log.push_back(log_entry(device.key_in(record, 4, type), record.u16(18), time,
                                             kind == kSubtaskEnd, record.u8(16), record.u16(22)));
    }
  });
  device.logged = paired(device, log, caveats);
}

void pair_subtasks(Device& device, Caveats& caveats) {
  constexpr uint8_t kNotifyWait = 3;
  size_t unpaired = 0;
  std::multimap<uint16_t, const KeyIndex::Entry*> open;  // By thread, the oldest first.
  KeyIndex(std::exchange(device.subtask_log, {})).each_group([&](KeyIndex::Group group) {
    for (const KeyIndex::Entry& entry : group) {
      const auto first = open.lower_bound(thread_of(entry));
      if (!is_end(entry)) {
        open.emplace(thread_of(entry), &entry);
      } else if (first != open.end() && first->first == thread_of(entry)) {
        device.subtasks.push_back(task_from(entry, first->second->time, Numbering::kSubtaskType));
        open.erase(first);
      } else {
        ++unpaired;
      }
    }
    for (const auto& [thread, entry] : std::exchange(open, {})) {
      const DeviceTask task = task_from(*entry, entry->time, Numbering::kSubtaskType);
      if (task.type == kNotifyWait) device.subtasks.push_back(task);
      unpaired += task.type == kNotifyWait ? 0 : 1;
    }
  });
  note_unpaired(device, unpaired, caveats);
}

void pair_hwts_log(Device& device, Caveats& caveats) {
  device.logged = hwts_tasks(device, "hwts.data", caveats);
}

void pair_hwts_vector_log(Device& device, Caveats& caveats) {
  device.vector_logged = hwts_tasks(device, "hwts.aiv_data", caveats);
}

}  // namespace opgauge::ascend
