#pragma once

#include <vector>

#include "measure/race.h"

namespace opgauge {

/// Races `others` and every instance of the native kernel that applies. `native` is that back end,
/// loaded. Its own choice is the first instance, and so the baseline if there are no others.
CaseResult race_instances(Device& device, const Exam& exam, std::vector<Contender> others,
                          const Contender& native, const RaceSettings& settings);

}  // namespace opgauge
