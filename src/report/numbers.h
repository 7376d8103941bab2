#pragma once

#include <string>

#include "base/wording.h"
#include "model/compare_result.h"

namespace opgauge {

/// "812 ns", "14.2 ms".
std::string format_time(Seconds time);
inline std::string format_milliseconds(double time_ms) { return duration_text(time_ms * 1e6); }

/// "1.043×", "12.5×".
std::string format_ratio(double ratio);

/// "1.031 to 1.052".
std::string format_interval(const Speedup& speedup);

}  // namespace opgauge
