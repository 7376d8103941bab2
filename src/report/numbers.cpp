#include "report/numbers.h"

#include <fmt/core.h>

namespace opgauge {
namespace {

/// Near 1, verdicts turn on the third decimal.
std::string ratio_digits(double ratio) {
  return ratio >= 1 && ratio < 2 ? fmt::format("{:.3f}", ratio) : format_figure(ratio);
}

}  // namespace

std::string format_time(Seconds time) { return duration_text(time.count() * 1e9); }

std::string format_ratio(double ratio) { return ratio_digits(ratio) + "×"; }

std::string format_interval(const Speedup& speedup) {
  return fmt::format("{} to {}", ratio_digits(speedup.low), ratio_digits(speedup.high));
}

}  // namespace opgauge
