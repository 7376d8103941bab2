#include <algorithm>

#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

/// What the AI CPU reports in `aicpu.data`. Ids recur, so each entry is found by id and time.
struct CpuReports {
  enum Type : uint8_t { kCollective = 10, kMainTask = 12, kTransfers = 13 };

  struct MainTask {
    TaskKey key;
    bool is_last;
  };

  std::vector<KeyIndex::Entry> info_entries, main_entries, transfer_entries;
  std::vector<CollectiveInfo> infos;
  std::vector<MainTask> main_tasks;
  std::vector<Transfer> transfers;

  template <typename T>
  static void add(std::vector<KeyIndex::Entry>& entries, std::vector<T>& values, TaskKey key,
                  Moment time, const T& value) {
    entries.push_back({key.unbatched(), kNoId, static_cast<uint32_t>(values.size()), time});
    values.push_back(value);
  }

  void read(const Device& device, const Record& record) {
    const Moment time = device.moment(record.u64(16));
    if (record.u32(4) == kCollective) {
      add(info_entries, infos, {record.u32(56), record.u16(54)}, time, CollectiveInfo::of(record));
    } else if (record.u32(4) == kMainTask) {
      add(main_entries, main_tasks, {record.u16(26), record.u16(24)}, time,
          {{record.u16(30), record.u16(28)}, record.u16(32) == 1});
    } else if (record.u32(4) == kTransfers) {
      for (const size_t at : {24, 140}) {
        if (record.u64(at + 16) == 0) continue;
        add(transfer_entries, transfers, {record.u32(at + 88), record.u16(at + 96)},
            device.moment(record.u64(at + 48)),
            {.name = record.u64(at),
             .group = record.u64(at + 16),
             .notify = record.u64(at + 40),
             .bytes = record.u64(at + 80),
             .estimate = record.at<double>(at + 56),
             .rank = record.u32(at + 24),
             .peer = record.u32(at + 28),
             .ranks = record.u32(at + 32),
             .plane = record.u16(at + 98) + 1U,
             .data_type = record.u8(at + 101),
             .link = record.u8(at + 102),
             .transport = record.u8(at + 103),
             .is_rdma_payload = record.u8(at + 103) == 1 && record.u8(at + 104) == 1});
      }
    }
  }
};

class KfcGatherer {
 public:
  KfcGatherer(Device& device, const CpuReports& reports) : device_(device), reports_(reports) {
    for (const KfcGroup& group : device.host.kfc_groups) {
      cpu_streams_[group.cpu_stream] = &group;
      for (const uint32_t stream : group.streams) owners_[stream] = group.cpu_stream;
    }
  }

  void gather() {
    for (const DeviceTask& task : device_.tasks) {
      if (cpu_streams_.contains(task.key.stream) && is_collective(task))
        kernels_[task.key.stream].push_back({&task});
    }
    for (const DeviceTask& task : device_.tasks) {
      const auto owner = owners_.find(task.key.stream);
      if (owner == owners_.end()) continue;
      std::vector<Kernel>& kernels = kernels_[owner->second];
      const auto after = std::ranges::upper_bound(
          kernels, task.end, {}, [](const Kernel& one) { return one.task->start; });
      if (after != kernels.begin() && task.end <= (after - 1)->task->end)
        (after - 1)->parts.push_back(&task);
    }
    for (const auto& [stream, kernels] : kernels_) {
      for (int64_t index = 0; const Kernel& kernel : kernels) {
        Collective collective = collective_of(kernel, *cpu_streams_[stream]);
        finish_collective(collective, index++, kernel.task->run);
        if (kernel.task->is_shown) device_.kfc_collectives.push_back(std::move(collective));
      }
    }
    std::ranges::sort(device_.kfc_collectives, {}, &Collective::start);
  }

 private:
  struct Kernel {
    const DeviceTask* task;
    std::vector<const DeviceTask*> parts;
  };

  std::string name_of(const DeviceTask& task) const {
    if (task.op != nullptr) return std::string(device_.host.texts[task.op->name]);
    const bool is_in_node = task.host != nullptr && task.host->node != kNone;
    return is_in_node ? device_.host.name_of(device_.host.calls[task.host->node].item) : "";
  }

  bool is_collective(const DeviceTask& task) const {
    return name_of(task).find("AicpuKernel") != std::string::npos;
  }

  Collective collective_of(const Kernel& kernel, const KfcGroup& group) const {
    const DeviceTask& task = *kernel.task;
    Collective collective{.name = name_of(task),
                          .start = task.start,
                          .end = task.end,
                          .ranks = group.ranks,
                          .model = task.host->model,
                          .connection = task.host->connection()};
    collective.type = task.op != nullptr ? device_.host.texts[task.op->type] : collective.name;
    if (const int32_t info = latest(infos_.find(task.key.unbatched()), task.end); info != kNone) {
      collective.info = reports_.infos[info];
    }
    collective.info.group = group.group;
    std::map<uint64_t, const DeviceTask*> parts;
    for (const DeviceTask* part : kernel.parts) {
      parts[part->key.unbatched()] = part;
      const int32_t transfer = latest(transfers_.find(part->key.unbatched()), part->end);
      if (transfer != kNone) collective.transfers.push_back({part, reports_.transfers[transfer]});
    }
    const KeyIndex::Group mains = mains_.find(task.key.unbatched());
    for (auto entry = std::ranges::lower_bound(mains, task.start, {}, &KeyIndex::Entry::time);
         entry != mains.end() && entry->time <= task.end; ++entry) {
      const auto& [key, is_last] = reports_.main_tasks[entry->index];
      const auto part = parts.find(key.unbatched());
      if (part == parts.end()) continue;
      (is_last ? collective.end : collective.start) =
          is_last ? part->second->end : part->second->start;
    }
    collective.end = std::max(collective.start, collective.end);
    return collective;
  }

  Device& device_;
  const CpuReports& reports_;
  KeyIndex infos_{reports_.info_entries};
  KeyIndex mains_{reports_.main_entries};
  KeyIndex transfers_{reports_.transfer_entries};
  std::map<uint32_t, const KfcGroup*> cpu_streams_;
  std::map<uint32_t, uint32_t> owners_;  ///< The AI CPU's stream for each communication stream.
  std::map<uint32_t, std::vector<Kernel>> kernels_;
};

}  // namespace

void gather_kfc(Device& device, Caveats& caveats) {
  CpuReports reports;
  device.folder.data.each_record("aicpu.data", kAdditional, caveats,
                                 [&](const Record& record) { reports.read(device, record); });
  KfcGatherer(device, reports).gather();
}

}  // namespace opgauge::ascend
