#include "profile/ascend/prepare.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace opgauge::ascend {
namespace {

using enum Caveat::Severity;

/// Entries from before the capture give the level at its start.
Levels levels_from(const Device& device, double first, Levels changes) {
  std::ranges::sort(changes);
  Levels levels{{device.moment(device.folder.clock.anchor_count), first}};
  for (const auto& change : changes) {
    if (change.first < levels[0].first) {
      levels[0].second = change.second;
    } else {
      levels.push_back(change);
    }
  }
  return levels;
}

void read_power(Device& device, Caveats& caveats) {
  constexpr double kUsualMillivolts = 900;
  std::array<Levels, 3> changes;
  for (const bool has_kinds : {false, true}) {
    device.folder.data.each_record(
        has_kinds ? "lpmInfoConv.data" : "lpmFreqConv.data", {888}, caveats,
        [&](const Record& record) {
          const uint32_t kind = has_kinds ? record.u32(4) : 0;
          for (size_t i = 0, count = record.count(0, 55); i < count && kind < changes.size(); ++i) {
            changes[kind].emplace_back(device.moment(record.u64(8 + 16 * i)),
                                       record.u32(16 + 16 * i));
          }
        });
    if (!has_kinds && std::ranges::count(changes[0], 0, &Levels::value_type::second) == 0) {
      device.core_clock = levels_from(device, device.folder.core_mhz, changes[0]);
    }
  }
  device.power[0] = levels_from(device, device.folder.core_mhz, changes[0]);
  for (const size_t kind : {1, 2}) {
    if (!changes[kind].empty())
      device.power[kind] = levels_from(device, kUsualMillivolts, changes[kind]);
  }
}

}  // namespace

void note_unread(const Folder& folder, Caveats& caveats) {
  static const std::set<std::string_view> kRead{"additional.capture_op_info",
                                                "additional.context_id_info",
                                                "additional.graph_id_map",
                                                "additional.hash_dic",
                                                "additional.hccl_info",
                                                "additional.mc2_comm_info",
                                                "additional.task_memory_info",
                                                "additional.tensor_info",
                                                "additional.type_info_dic",
                                                "aiVectorCore.data",
                                                "aicore.data",
                                                "aicpu.data",
                                                "api_event.data",
                                                "compact.expand_stream_spec",
                                                "compact.hccl_op_info",
                                                "compact.node_basic_info",
                                                "compact.task_track",
                                                "ffts_profile.data",
                                                "hwts.aiv_data",
                                                "hwts.data",
                                                "l2_cache.data",
                                                "lpmFreqConv.data",
                                                "lpmInfoConv.data",
                                                "socpmu.data",
                                                "stars_soc.data",
                                                "ts_track.data"};
  for (const std::string& name : folder.data.names()) {
    if (kRead.contains(name) || name.starts_with("instr.group_")) continue;
    tally(caveats, {kNote,
                    "unread-files",
                    "Files of kinds that no report uses were not read",
                    folder.path,
                    1,
                    {valid_utf8(name)}});
  }
}

void prepare(Device& device, Caveats& caveats) {
  const Folder& folder = device.folder;
  const auto tasks = device.host.tasks.find(device.id());
  if (tasks != device.host.tasks.end()) device.host_tasks = tasks->second;
  if (kLongIdChips.has(folder.chip)) {
    for (const HostTask& task : device.host_tasks) device.streams[task.key.task] = task.key.stream;
  }
  device.track = read_track(folder, device.host.has_wide_streams, caveats);
  read_power(device, caveats);
  note_unread(folder, caveats);
  if (!has_task_log(folder)) {
    caveats.push_back(
        {kWarning, "no-device-data",
         fmt::format("device_{} has no task log, so only the host's calls are known", device.id()),
         folder.path.parent_path()});
  } else if (std::ranges::count(device.host_tasks, kNone, &HostTask::op) ==
                 std::ssize(device.host_tasks) &&
             device.host.context_operators.empty()) {
    caveats.push_back({kWarning, "no-operators",
                       fmt::format("The host's records name no operator of device_{}, so its tasks "
                                   "are known only by their ids",
                                   device.id()),
                       folder.path.parent_path()});
  }
}

}  // namespace opgauge::ascend
