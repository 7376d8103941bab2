#include <algorithm>

#include "profile/ascend/calculators/calculators.h"

namespace opgauge::ascend {
namespace {

bool is_listed(const Device& device, const DeviceTask& task) {
  if (task.op == nullptr || !task.is_shown) return false;
  const std::string_view core = device.host.texts[task.op->core];
  return core != "WRITE_BACK" && core != "INVALID";
}

}  // namespace

void list_operators(Device& device, Caveats&) {
  std::vector<SummaryRow> operators;
  for (const DeviceTask& task : device.tasks) {
    if (is_listed(device, task)) operators.push_back({&task, nullptr});
  }
  std::vector<SummaryRow> collectives;
  collectives.reserve(device.collectives.size());
  for (const Collective& collective : device.collectives)
    collectives.push_back({nullptr, &collective});
  device.summary.resize(operators.size() + collectives.size());
  std::ranges::merge(operators, collectives, device.summary.begin(), {}, &SummaryRow::start,
                     &SummaryRow::start);
}

void count_operators(Device& device, Caveats&) {
  const Texts& texts = device.host.texts;
  std::map<std::pair<TextId, TextId>, Statistic> groups;
  for (const DeviceTask& task : device.tasks) {
    if (is_listed(device, task) && texts[task.op->core] != "COMMUNICATION") {
      groups[{task.op->type, task.op->core}].add(task.end - task.start);
    }
  }
  for (auto& [key, group] : groups) {
    group.type = texts[key.first];
    group.core = texts[key.second];
    device.statistics.push_back(group);
  }
}

}  // namespace opgauge::ascend
