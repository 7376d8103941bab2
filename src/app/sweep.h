#pragma once

#include <string>
#include <vector>

namespace opgauge {

inline constexpr size_t kMostCases = 10000;

/// The shapes that one with ranges stands for: "1..4", "64..256+64", "64..4096*2". With several,
/// every combination, and the last changes fastest. Throws InputError.
std::vector<std::string> expand_sweeps(const std::string& shape);

}  // namespace opgauge
