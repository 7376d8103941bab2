#include "profile/export/cells.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "base/rounding.h"

namespace opgauge {
namespace {

using enum ExportCell::Type;
using Digits = std::array<char, 32>;

std::string_view with_three_decimals(int64_t thousandths, Digits& digits) {
  char* end = digits.data();
  if (thousandths < 0) *end++ = '-';
  const int64_t size = std::abs(thousandths);
  end = std::to_chars(end, digits.end(), size / 1000).ptr;
  *end++ = '.';
  for (const int64_t digit : {size / 100, size / 10, size})
    *end++ = static_cast<char>('0' + digit % 10);
  return {digits.data(), end};
}

}  // namespace

std::string micros_text(Nanos time) {
  Digits digits;
  return std::string(with_three_decimals(time, digits));
}

namespace cells {

ExportCell text(std::string_view value) {
  return value.empty() ? ExportCell() : ExportCell{kText, std::string(value)};
}

ExportCell id(int64_t value) {
  return value < 0 ? ExportCell() : ExportCell{kNumber, std::to_string(value)};
}

ExportCell micros(Nanos time) {
  return time == kNoTime ? ExportCell() : ExportCell{kNumber, micros_text(time)};
}

ExportCell stamp(Nanos time) {
  return time == kNoTime ? ExportCell() : ExportCell{kStamp, micros_text(time)};
}

ExportCell number(double value) {
  return std::isfinite(value) ? ExportCell{kNumber, fmt::format("{}", value)} : ExportCell();
}

ExportCell rounded(double value) {
  constexpr double kLargest = 1e12;
  if (value == 0) return {kNumber, "0.0"};
  if (std::isnan(value) || std::abs(value) >= kLargest) return number(value);
  Digits digits;
  std::string_view shown = with_three_decimals(std::llrint(1000 * round_to(value, 1000)), digits);
  for (int spare = 2; spare > 0 && shown.ends_with('0'); --spare) shown.remove_suffix(1);
  return {kNumber, std::string(shown)};
}

}  // namespace cells
}  // namespace opgauge
