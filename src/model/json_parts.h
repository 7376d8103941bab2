#pragma once

#include <nlohmann/json.hpp>

#include "model/compare_result.h"

// The pieces that several documents share.

namespace opgauge {

nlohmann::ordered_json environment_json(const Environment& environment);
void add_speedup(nlohmann::ordered_json& json, const Speedup& speedup);
std::string as_document(const nlohmann::ordered_json& json);

}  // namespace opgauge
