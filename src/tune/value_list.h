#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace opgauge::tune {

/// Whether the text is meant as a list, and not as one value.
bool is_value_list(std::string_view text);

/// The values of a list as Python writes one: literals, `range`, `list`, `+` and comprehensions.
/// Nothing is run but the project's expressions. Throws InputError.
std::vector<std::string> read_value_list(std::string_view text);

}  // namespace opgauge::tune
