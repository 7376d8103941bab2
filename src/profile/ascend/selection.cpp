#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "profile/ascend/raw_capture.h"

namespace opgauge::ascend {
namespace {

using enum Caveat::Severity;

/// "model 1 has iterations 1 to 3".
std::string iterations_text(const std::deque<Device>& devices) {
  std::map<uint32_t, std::set<uint64_t>> numbers;
  for (const Device& device : devices) {
    for (const Iteration& one : device.track.iterations) numbers[one.model].insert(one.number);
  }
  std::vector<std::string> parts;
  for (const auto& [model, all] : numbers) {
    if (parts.size() == Caveat::kMostPlaces) break;
    parts.push_back(fmt::format("model {}{} has iterations {} to {}", model,
                                model == kNoId ? " (the steps)" : "", *all.begin(), *all.rbegin()));
  }
  return parts.empty() ? "it has no step marks" : join_with_and(parts);
}

}  // namespace

void RawCapture::select(const Selection& selection) {
  // Without a model the steps are meant, or else the first model.
  std::set<uint32_t> models;
  for (const Device& device : devices) {
    for (const Iteration& one : device.track.iterations) models.insert(one.model);
  }
  const uint32_t model =
      selection.model.value_or(models.empty() || models.contains(kNoId) ? kNoId : *models.begin());
  const uint64_t number = selection.iteration.value_or(1);
  const std::string wanted = fmt::format("iteration {} of model {}", number, model);
  for (Device& device : devices) {
    Moment previous_end = -HUGE_VAL;
    for (const Iteration& one : device.track.iterations) {
      if (one.model != model) continue;
      if (one.number == number) device.iteration = one;
      if (one.number == number && model != kNoId) host_window = {previous_end, one.end};
      previous_end = one.end;
    }
  }
  if (std::ranges::none_of(devices,
                           [](const Device& device) { return device.iteration.has_value(); })) {
    throw InputError(fmt::format("there is no {}; {}", wanted, iterations_text(devices)));
  }
  for (Device& device : devices) {
    if (device.iteration) continue;
    device.iteration = Iteration{model, number, HUGE_VAL, -HUGE_VAL};
    caveats.push_back({kWarning, "no-iteration",
                       fmt::format("device_{} has no {}", device.id(), wanted),
                       device.folder.path.parent_path()});
  }
}

}  // namespace opgauge::ascend
