#include "profile/ascend/device.h"

#include <algorithm>

namespace opgauge::ascend {
namespace {

std::vector<KeyIndex::Entry> operator_runs(const Host& host, std::span<const DeviceTask> tasks) {
  std::vector<KeyIndex::Entry> entries;
  for (uint32_t index = 0; index < tasks.size(); ++index) {
    const DeviceTask& task = tasks[index];
    if (runs_on_cores(host, task))
      entries.push_back({task.key.unbatched(), kNoId, index, task.start});
  }
  return entries;
}

}  // namespace

std::span<const char* const> BiuSeries::names() const {
  static constexpr std::array kFlows{"Latency Read", "Latency Write", "Bandwidth Read",
                                     "Bandwidth Write"};
  static constexpr std::array kPipes{"Vector", "Scalar", "Cube", "Mte1", "Mte2", "Mte3"};
  if (is_flow()) return kFlows;
  return kPipes;
}

void Statistic::add(double duration) {
  ++count;
  total += duration;
  least = std::min(least, duration);
  most = std::max(most, duration);
  is_whole &= duration == std::floor(duration);
}

bool Device::is_wanted(Moment start, Moment end) const {
  return wall(end) >= folder.begin &&
         (!iteration || (start >= iteration->start && end <= iteration->end));
}

TaskKey Device::key_in(const Record& record, size_t place, int entry_type) const {
  if (!kLongIdChips.has(folder.chip)) {
    return unpack_ids(record.u16(place), record.u16(place + 2), host.has_wide_streams, entry_type);
  }
  const auto found = streams.find(record.u32(place));
  return {record.u32(place), found != streams.end() ? found->second : uint16_t{UINT16_MAX}};
}

Blocks Device::blocks_of(const DeviceTask& task) const {
  const auto found = task.op->core != 0 ? blocks.find(task.key.id()) : blocks.end();
  return found != blocks.end() ? found->second : task.op->blocks;
}

std::string Device::model_name() const {
  const auto found = host.model_names.find(model());
  return found != host.model_names.end() ? host.name_of(found->second) : "";
}

bool runs_on_cores(const Host& host, const DeviceTask& task) {
  if (task.op == nullptr) return false;
  const std::string_view core = host.texts[task.op->core];
  return core != "AI_CPU" && core != "DSA_SQE" && core != "DVPP" &&
         host.texts[task.host->type] != "KERNEL_AICPU";
}

RunQueue::RunQueue(const Host& host, std::span<const DeviceTask> tasks)
    : runs_(operator_runs(host, tasks)), taken_(tasks.size()) {}

int32_t RunQueue::next(TaskKey key) {
  const KeyIndex::Group runs = runs_.find(key.unbatched());
  if (runs.empty() || taken_[runs[0].index] == runs.size()) return kNone;
  return static_cast<int32_t>(runs[taken_[runs[0].index]++].index);
}

}  // namespace opgauge::ascend
