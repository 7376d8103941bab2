#include "base/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace opgauge {

std::string format_figure(double value) {
  if (value <= 0) return "0";
  // The factor makes 9.996, which prints as 10.0, count as having two whole digits.
  const int whole_digits = static_cast<int>(std::floor(std::log10(value * 1.0005))) + 1;
  return fmt::format("{:.{}f}", value, std::max(0, 3 - whole_digits));
}

std::string duration_text(double nanoseconds) {
  double value = nanoseconds;
  for (const char* unit : {"ns", "µs", "ms"}) {
    if (value < 999.5) return fmt::format("{} {}", format_figure(value), unit);
    value /= 1000;
  }
  return format_figure(value) + " s";
}

std::string share_text(double share) {
  const bool is_near_an_end = (share > 0 && share < 0.0095) || (share > 0.99 && share < 0.9995);
  return fmt::format("{:.{}f}%", 100 * share, is_near_an_end ? 1 : 0);
}

std::string count_text(int64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return noun.empty() ? digits : fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string clipped(std::string_view text, size_t width) {
  std::vector<size_t> starts;
  for (size_t i = 0; i < text.size(); ++i) {
    if ((text[i] & 0xc0) != 0x80) starts.push_back(i);
  }
  if (starts.size() <= width) return std::string(text);
  const size_t tail = width / 3;
  return fmt::format("{}…{}", text.substr(0, starts[width - tail - 1]),
                     text.substr(starts[starts.size() - tail]));
}

}  // namespace opgauge
