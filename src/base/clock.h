#pragma once

#include <chrono>

namespace opgauge {

using Seconds = std::chrono::duration<double>;

inline Seconds monotonic_time() { return std::chrono::steady_clock::now().time_since_epoch(); }

}  // namespace opgauge
