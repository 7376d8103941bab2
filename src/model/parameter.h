#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"

namespace opgauge {

/// Something to tune. Its values are kept as text, and whatever reads as a number is one.
struct Parameter {
  std::string name;
  std::vector<std::string> values;
};

/// For each parameter, the position of its value.
using Configuration = std::vector<uint16_t>;

/// Of a number, of "true" and of "false".
std::optional<double> number_of(std::string_view value);

/// One spelling for each value: "True" is "true", and "+016" is "16".
std::string canonical_value(std::string_view value);

Settings settings_of(const std::vector<Parameter>& parameters, const Configuration& configuration);

/// "block=32,unroll=4", in the parameters' order.
std::string describe(const std::vector<Parameter>& parameters, const Configuration& configuration);

}  // namespace opgauge
