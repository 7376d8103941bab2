#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

/// A reason to doubt a profile, or something that was left out of it.
struct Caveat {
  enum class Severity : uint8_t { kNote, kWarning, kBroken };
  static constexpr std::array<std::string_view, 3> kSeverityNames{"note", "warning", "broken"};
  static constexpr size_t kMostPlaces = 20;

  Severity severity;
  std::string kind;
  std::string message;
  std::string file;
  int64_t count = 0;                ///< Of the records concerned.
  std::vector<std::string> places;  ///< The first of them.
};

}  // namespace opgauge
