#include "report/numbers.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace opgauge {
namespace {

/// Near 1, verdicts turn on the third decimal.
std::string ratio_digits(double ratio) {
  return ratio >= 1 && ratio < 2 ? fmt::format("{:.3f}", ratio) : format_figure(ratio);
}

}  // namespace

std::string format_figure(double value) {
  if (value <= 0) return "0";
  // The factor makes 9.996, which prints as 10.0, count as having two whole digits.
  const int whole_digits = static_cast<int>(std::floor(std::log10(value * 1.0005))) + 1;
  return fmt::format("{:.{}f}", value, std::max(0, 3 - whole_digits));
}

std::string format_time(Seconds time) {
  double value = time.count() * 1e9;
  for (const char* unit : {"ns", "µs", "ms"}) {
    if (value < 999.5) return fmt::format("{} {}", format_figure(value), unit);
    value /= 1000;
  }
  return format_figure(value) + " s";
}

std::string format_ratio(double ratio) { return ratio_digits(ratio) + "×"; }

std::string format_interval(const Speedup& speedup) {
  return fmt::format("{} to {}", ratio_digits(speedup.low), ratio_digits(speedup.high));
}

}  // namespace opgauge
