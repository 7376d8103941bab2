#include <algorithm>
#include <tuple>

#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {

void follow_memory(Host& host, Caveats& caveats) {
  host.folder.data.each_record("additional.task_memory_info", kAdditional, caveats,
                               [&](const Record& record) {
                                 host.memory.push_back({.count = record.u64(16),
                                                        .address = record.u64(24),
                                                        .bytes = record.at<int64_t>(32),
                                                        .name = record.u64(40),
                                                        .allocated = record.u64(48),
                                                        .reserved = record.u64(56),
                                                        .device = record.u32(64),
                                                        .order = host.memory.size()});
                               });
  std::ranges::sort(host.memory, {},
                    [](const MemoryEvent& one) { return std::pair(one.count, one.order); });
  std::map<std::tuple<uint64_t, uint64_t, uint32_t>, MemoryEvent*> open;
  for (MemoryEvent& event : host.memory) {
    const std::tuple key(event.name, event.address, event.device);
    if (event.bytes > 0) {
      open[key] = &event;
    } else if (const auto found = open.find(key); event.bytes < 0 && found != open.end()) {
      found->second->release = &event;
      open.erase(found);
    }
  }
}

}  // namespace opgauge::ascend
