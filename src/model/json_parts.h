#pragma once

#include <nlohmann/json.hpp>

#include "model/compare_result.h"

// The pieces that several documents share.

namespace opgauge {

nlohmann::ordered_json environment_json(const Environment& environment);
void add_speedup(nlohmann::ordered_json& json, const Speedup& speedup);
nlohmann::ordered_json candidate_json(const Candidate& candidate);
nlohmann::ordered_json standings_json(const Contest& contest);

/// The members `projection`, `nodes` and `shard`, where there are any.
nlohmann::ordered_json extent_json(const std::optional<Projection>& projection,
                                   const Spread& spread);

std::string as_document(const nlohmann::ordered_json& json);
std::string as_json_line(const nlohmann::ordered_json& json);

}  // namespace opgauge
