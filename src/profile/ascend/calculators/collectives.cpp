#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

/// RDMA only posts a payload. It has arrived when the notifications after it have.
void rate_plane(std::span<TimedTransfer*> plane, size_t notifications) {
  for (size_t first = 0; first < plane.size();) {
    size_t end = first + 1;
    const bool is_posted = plane[first]->transfer.is_rdma_payload;
    while (is_posted && end < plane.size() && plane[end]->transfer.is_rdma_payload) ++end;
    const size_t last =
        is_posted && end + notifications <= plane.size() ? end + notifications - 1 : end - 1;
    const double time = plane[last]->task->end - plane[first]->task->start;
    double bytes = 0;
    for (size_t i = first; i < end; ++i) bytes += static_cast<double>(plane[i]->transfer.bytes);
    for (; first < end; ++first) plane[first]->gigabytes_per_second = time > 0 ? bytes / time : 0;
  }
}

/// Several tasks in one call take its descriptions in order.
std::unordered_map<const HostTask*, const Transfer*> whole_task_transfers(const Device& device) {
  std::unordered_map<const HostTask*, const Transfer*> transfers;
  std::map<int32_t, decltype(device.host.transfers)::const_iterator> next;
  for (const HostTask& task : device.host_tasks) {
    if (task.communication == kNone) continue;
    const std::pair key(task.communication, kNoId);
    auto& at =
        next.try_emplace(task.communication, device.host.transfers.lower_bound(key)).first->second;
    if (at != device.host.transfers.end() && at->first == key) transfers[&task] = &at++->second;
  }
  return transfers;
}

void describe(const Host& host, int32_t node, Collective& collective) {
  collective.name = host.name_of(host.calls[node].item);
  const auto type = host.collective_types.find(node);
  if (type != host.collective_types.end()) collective.type = host.texts[type->second];
  collective.connection = node;
  if (const auto info = host.collectives.find(node); info != host.collectives.end())
    collective.info = info->second;
  if (collective.transfers.empty()) return;
  collective.info.group = collective.transfers[0].transfer.group;
  collective.ranks = collective.transfers[0].transfer.ranks;
}

}  // namespace

void finish_collective(Collective& collective, int64_t index, uint32_t run) {
  const std::string name = lowercase(collective.name);
  const bool is_pairwise =
      name.find("send") != std::string::npos || name.find("receive") != std::string::npos;
  collective.name += fmt::format("_{:03}_{}_{}", collective.info.group % 1000, index, run + 1);
  std::map<std::pair<uint32_t, uint16_t>, std::vector<TimedTransfer*>> planes;
  for (TimedTransfer& one : collective.transfers)
    planes[{one.transfer.plane, one.task->key.stream}].push_back(&one);
  for (auto& [key, plane] : planes) rate_plane(plane, is_pairwise ? 2 : 4);
}

void gather_collectives(Device& device, Caveats&) {
  const Host& host = device.host;
  const auto transfers = whole_task_transfers(device);
  std::map<std::pair<int32_t, uint32_t>, Collective> runs;  // By node call and run.
  for (const DeviceTask& task : device.tasks) {
    const HostTask* asked = task.host;
    if (asked == nullptr || asked->communication == kNone || asked->node == kNone ||
        task.has_subtasks)
      continue;
    Collective& collective = runs[{asked->node, task.run}];
    collective.model = asked->model;
    if (host.type_name(kCommunication, host.calls[asked->communication].type) != "slave") {
      collective.start = std::min(collective.start, task.start);
      collective.end = std::max(collective.end, task.end);
    }
    if (task.context == kNoId) {
      if (const auto found = transfers.find(asked); found != transfers.end())
        collective.transfers.push_back({&task, *found->second});
    } else if (const auto found = host.transfers.find({asked->communication, task.context});
               found != host.transfers.end()) {
      collective.transfers.push_back({&task, found->second});
    }
  }
  std::map<uint64_t, int64_t> group_sizes;
  int32_t previous = kNone;
  int64_t index = 0;
  for (auto& [key, collective] : runs) {
    describe(host, key.first, collective);
    if (std::exchange(previous, key.first) != key.first)
      index = group_sizes[collective.info.group]++;
    if (collective.start > collective.end || !device.is_wanted(collective.start, collective.end))
      continue;
    finish_collective(collective, index, key.second);
    device.collectives.push_back(std::move(collective));
  }
  std::ranges::sort(device.collectives, {}, &Collective::start);
}

}  // namespace opgauge::ascend
