#include "profile/ascend/clock.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/decimal.h"

namespace opgauge::ascend {
namespace {

/// Nanoseconds in 70 years: two such times still add up within 64 bits.
constexpr double kFarthest = 2.2e18;

double bounded(double time, double most) {
  return std::isnan(time) ? 0 : std::clamp(time, -most, most);
}

/// The shortest decimal that reads back as `value`, times 10^`power`, rounded half to even.
Nanos as_printed(double value, int power) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
  const auto decimal = parse_decimal({digits.data(), end});
  const auto scaled = decimal ? decimal->scaled(power) : std::nullopt;
  if (!scaled) return 0;
  const bool is_odd_tie = std::abs(scaled->thousandths) == 500 && scaled->whole % 2 != 0;
  return scaled->whole + (is_odd_tie ? scaled->thousandths / 500 : 0);
}

}  // namespace

void Clock::set_offset(double unix_micros, double moment) {
  offset = as_printed(bounded(unix_micros - moment / 1000, 2 * kFarthest / 1000), 3);
}

Moment Clock::device_moment(uint64_t count) const {
  const double since = static_cast<double>(count) - static_cast<double>(anchor_count) / 1e9 * 1e9;
  return bounded(since / hertz * 1e9 + anchor / 1e9 * 1e9, kFarthest);
}

double Clock::host_micros(uint64_t count) const {
  const auto since = static_cast<double>(static_cast<int64_t>(count - anchor_count));
  return bounded(counts_nanoseconds ? static_cast<double>(count) * 1e6 / 1e9
                                    : since / hertz * 1e6 + anchor * 1e6 / 1e9,
                 kFarthest / 1000);
}

Nanos Clock::wall(Moment moment) const {
  constexpr double kLastExact = 0x1p53;
  return offset + (std::abs(moment) < kLastExact ? std::llrint(moment) : as_printed(moment, 0));
}

Nanos Clock::host_wall(uint64_t count) const { return offset + as_printed(host_micros(count), 3); }

}  // namespace opgauge::ascend
