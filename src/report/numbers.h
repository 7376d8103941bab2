#pragma once

#include <string>

#include "model/compare_result.h"

// Figures as people read them.

namespace opgauge {

/// Three significant digits, never in exponent form.
std::string format_figure(double value);

/// "812 ns", "14.2 ms".
std::string format_time(Seconds time);

/// "1.043×", "12.5×".
std::string format_ratio(double ratio);

/// "1.031 to 1.052".
std::string format_interval(const Speedup& speedup);

}  // namespace opgauge
