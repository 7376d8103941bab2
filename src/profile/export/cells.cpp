#include "profile/export/cells.h"

#include <fmt/core.h>

#include <charconv>

namespace opgauge {

char* ExportCell::write_digits(char* out) const {
  char* const end = out + kLongestWhole;
  if (type == Type::kWhole) return std::to_chars(out, end, whole).ptr;
  if (whole < 0) *out++ = '-';
  const uint64_t size = whole < 0 ? -static_cast<uint64_t>(whole) : whole;
  if (size < 10'000) {
    *out++ = static_cast<char>('0' + size / 1000);
  } else {
    out = std::to_chars(out, end, size / 1000).ptr;
  }
  const auto decimals = static_cast<uint32_t>(size % 1000);
  out[0] = '.';
  out[1] = static_cast<char>('0' + decimals / 100);
  out[2] = static_cast<char>('0' + decimals / 10 % 10);
  out[3] = static_cast<char>('0' + decimals % 10);
  const int zeros = (decimals % 10 == 0 ? 1 : 0) + (decimals % 100 == 0 ? 1 : 0);
  return out + 4 - (type == Type::kThousandths ? zeros : 0);
}

std::string micros_text(Nanos time) {
  std::array<char, ExportCell::kLongestWhole> digits;
  return {digits.data(), cells::micros(time).write_digits(digits.data())};
}

ExportCell cells::number(double value) {
  return std::isfinite(value) ? ExportCell{Type::kNumber, fmt::format("{}", value)} : ExportCell();
}

}  // namespace opgauge
