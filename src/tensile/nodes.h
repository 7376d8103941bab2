#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/yaml_values.h"
#include "tensile/problem.h"

// Numbers and sizes in YAML. Each throws InputError, which starts with the line.

namespace opgauge::tensile {

/// Also as spreadsheets and YAML 1.1 spell it: 16.0, 1.8e5, 180_000. The message has no line.
int64_t read_whole_number(std::string text, int64_t least, int64_t most);

int64_t integer_of(const YamlNode& node, int64_t least, int64_t most);
double number_of(const YamlNode& node, double least, double most);
bool flag_of(const YamlNode& node);

/// Exactly `count` of them, from 1 to `most`. `form` names them in a message: "[M, N]".
std::vector<int> integers_of(const YamlNode& node, size_t count, int most, std::string_view form);

/// The first four numbers of a list.
GemmSize size_of(const YamlNode& node);

}  // namespace opgauge::tensile
