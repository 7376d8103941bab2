#pragma once

#include <string_view>

namespace opgauge {

/// A file of web/, or "d3.js", as it was built into the program. Empty if there is none.
std::string_view web_asset(std::string_view name);

}  // namespace opgauge
