#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace opgauge {

enum class LogLevel : uint8_t { kDebug, kInfo, kWarning, kError, kCritical };

inline constexpr std::array<std::string_view, 5> kLogLevelNames{"DEBUG", "INFO", "WARNING", "ERROR",
                                                                "CRITICAL"};

/// Engines write nothing themselves; each front door decides where their messages go.
using Log = std::function<void(LogLevel, const std::string&)>;

}  // namespace opgauge
