#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/projection.h"
#include "report/section.h"

namespace opgauge {

/// The saving, and how much of the profile it rests on.
std::string projection_answer(const Projection& projection);

/// What was left out, and then each case with its winner. None without a projection.
std::vector<Section> sections_of(const std::optional<Projection>& projection);

/// For a report's provenance: which shard it is, or which nodes it was merged from.
void add_spread(const Spread& spread, std::vector<std::pair<std::string, std::string>>& facts);

}  // namespace opgauge
