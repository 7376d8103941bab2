#include <algorithm>

#include "profile/ascend/reports/lanes.h"

namespace opgauge::ascend {
namespace {

using Spans = std::vector<std::pair<Moment, Moment>>;

Spans merged(Spans spans) {
  std::ranges::sort(spans);
  Spans result;
  for (const auto& [start, end] : spans) {
    if (result.empty() || start > result.back().second) result.emplace_back(start, end);
    result.back().second = std::max(result.back().second, end);
  }
  return result;
}

/// Both are merged.
Spans without(const Spans& spans, const Spans& holes) {
  Spans result;
  auto hole = holes.begin();
  for (auto [start, end] : spans) {
    while (hole != holes.end() && hole->second <= start) ++hole;
    for (auto at = hole; at != holes.end() && at->first < end; ++at) {
      if (at->first > start) result.emplace_back(start, at->first);
      start = at->second;
    }
    if (start < end) result.emplace_back(start, end);
  }
  return result;
}

bool computes(const Device& device, const std::set<uint32_t>& kfc_streams, const DeviceTask& task) {
  return task.op != nullptr && task.host->communication == kNone &&
         !kfc_streams.contains(task.key.stream) &&
         !device.host.texts[task.op->name].ends_with("AicpuKernel");
}

/// The device is free between its first and its last task, the profiler's own aside.
bool bounds_free_time(const Device& device, const DeviceTask& task) {
  const std::string_view type = device.host.texts[task.host != nullptr ? task.host->type : 0];
  return type != "PROFILING_ENABLE" && type != "PROFILING_DISABLE" &&
         (task.op != nullptr || !type.starts_with("KERNEL_MIX"));
}

}  // namespace

void write_overlap(const Device& device, Lane& lane) {
  std::set<uint32_t> kfc_streams;
  for (const KfcGroup& group : device.host.kfc_groups) kfc_streams.insert(group.cpu_stream);
  Spans computing;
  Spans communicating;
  Spans all{{HUGE_VAL, -HUGE_VAL}};
  for (const DeviceTask& task : device.tasks) {
    if (!task.is_shown || task.is_replaced) continue;
    if (computes(device, kfc_streams, task)) computing.emplace_back(task.start, task.end);
    if (bounds_free_time(device, task))
      all[0] = {std::min(all[0].first, task.start), std::max(all[0].second, task.end)};
  }
  for (const auto* collectives : {&device.collectives, &device.kfc_collectives}) {
    for (const Collective& one : *collectives) communicating.emplace_back(one.start, one.end);
  }
  if (computing.empty() && communicating.empty()) return;
  computing = merged(computing);
  communicating = merged(communicating);
  const std::array<std::pair<const char*, Spans>, 4> threads{
      {{"Computing", computing},
       {"Communication", communicating},
       {"Communication(Not Overlapped)", without(communicating, computing)},
       {"Free", without(without(all, computing), communicating)}}};
  for (int64_t thread = 0; const auto& [name, spans] : threads) {
    lane.name_thread(thread, name);
    for (const auto& [start, end] : spans) {
      lane.slice(thread, name, device.wall(start),
                 static_cast<double>(device.wall(end) - device.wall(start)) / 1000);
    }
    ++thread;
  }
}

}  // namespace opgauge::ascend
