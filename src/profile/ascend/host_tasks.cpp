#include "base/large_vector.h"
#include "profile/ascend/host.h"

namespace opgauge::ascend {

void read_tasks(Host& host, CallIndex& index, Caveats& caveats) {
  const DataFiles& data = host.folder.data;
  const bool has_long_ids = kLongIdChips.has(host.folder.chip);
  const TextId maintenance = host.texts.intern("MAINTENANCE");
  const TextId flip = host.texts.intern("FLIP_TASK");
  std::unordered_map<uint32_t, TextId> type_names;
  std::map<int32_t, std::vector<Flip>> flips;
  data.each_record("compact.task_track", kCompact, caveats, [&](const Record& record) {
    const bool is_for_dpu = record.u16(24) >> 12 == 1;
    const int32_t device = record.u16(24) & 0xFFF;
    TextId& type = type_names[record.u32(32)];
    if (type == 0) type = host.texts.intern(host.type_name(kRuntime, record.u32(32)));
    if (is_for_dpu || type == maintenance) return;
    const auto kernel = host.hashes.find(record.u64(40));
    HostTask task{.time = host.folder.clock.host_moment(record.u64(16)),
                  .count = record.u64(16),
                  .key = {has_long_ids ? record.u32(28) : record.u16(28), record.u16(26)},
                  .thread = record.u32(8),
                  .type = type,
                  .kernel = kernel != host.hashes.end() ? kernel->second : 0};
    if (type == flip) return flips[device].push_back(flip_at(task.time, task.key, record.u16(30)));
    task.acl = index.around(kAcl, task.thread, task.count);
    task.node = index.around(kNode, task.thread, task.count);
    task.communication = index.around(kCommunication, task.thread, task.count);
    if (const int32_t model = index.around(kModel, task.thread, task.count); model != kNone) {
      task.model = static_cast<uint32_t>(host.calls[model].item);
    }
    std::vector<HostTask>& tasks = host.tasks[device];
    if (tasks.empty() && host.tasks.size() == 1)
      reserve_large(tasks, data.likely_records("compact.task_track", kCompact));
    tasks.push_back(task);
  });
  for (auto& [device, tasks] : host.tasks) {
    if (host.folder.has_batches && !has_long_ids)
      assign_batches(flips[device], tasks, &HostTask::time);
  }
  data.each_record("compact.expand_stream_spec", kCompact, caveats,
                   [&](const Record& record) { host.has_wide_streams = record.u8(24) == 1; });
  data.each_record("additional.graph_id_map", kAdditional, caveats, [&](const Record& record) {
    host.model_names[record.u32(32)] = record.u64(24);
  });
}

void read_communication(Host& host, CallIndex& index, Caveats& caveats) {
  const DataFiles& data = host.folder.data;
  data.each_record("additional.hccl_info", kAdditional, caveats, [&](const Record& record) {
    const int32_t call = index.around(record);
    if (call == kNone) return;
    host.transfers.emplace(
        std::pair(call, kLongIdChips.has(host.folder.chip) ? kNoId : record.u32(68)),
        Transfer{.name = record.u64(24),
                 .group = record.u64(40),
                 .notify = record.u64(72),
                 .bytes = record.u64(112),
                 .estimate = record.at<double>(88),
                 .rank = record.u32(48),
                 .peer = record.u32(52),
                 .ranks = record.u32(56),
                 .plane = record.u32(64),
                 .data_type = record.u32(124),
                 .link = record.u32(128),
                 .transport = record.u32(132),
                 .is_rdma_payload = record.u32(132) == 1 && record.u32(136) == 1});
  });
  data.each_record("compact.hccl_op_info", kCompact, caveats, [&](const Record& record) {
    host.collectives[index.around(record)] = CollectiveInfo::of(record);
  });
  data.each_record("additional.mc2_comm_info", kAdditional, caveats, [&](const Record& record) {
    KfcGroup& group =
        host.kfc_groups.emplace_back(KfcGroup{record.u64(24), record.u32(32), record.u32(44)});
    group.streams.resize(record.count(48, 8));
    for (size_t i = 0; i < group.streams.size(); ++i) group.streams[i] = record.u32(52 + 4 * i);
  });
}

}  // namespace opgauge::ascend
