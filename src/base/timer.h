#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace opgauge {

/// What a call's time is read from: the wall clock, the CPU time of all its threads, or the events
/// of an accelerator.
enum class Timer : uint8_t { kWall, kCpu, kEvents };

inline constexpr std::array<std::string_view, 3> kTimerNames{"wall_time", "cpu_time", "cuda_time"};

}  // namespace opgauge
