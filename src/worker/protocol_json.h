#pragma once

#include <nlohmann/json.hpp>

#include "tensor/shape.h"

// For those who write queries, or read the answers.

namespace opgauge {

void to_json(nlohmann::json& json, const TensorSpec& spec);
void from_json(const nlohmann::json& json, TensorSpec& spec);

/// With U+FFFD for bytes that are not UTF-8.
std::string as_line(const nlohmann::json& json);

}  // namespace opgauge
