#include "base/decimal.h"

#include <charconv>
#include <cmath>

namespace opgauge {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// Returns how many digits it took.
size_t take_digits(std::string_view& text, Decimal& number, bool is_fraction) {
  size_t count = 0;
  for (; count < text.size() && is_digit(text[count]); ++count) {
    if (number.digits < Decimal::kPowers[Decimal::kMostDigits - 1]) {
      number.digits = 10 * number.digits + (text[count] - '0');
      number.exponent -= is_fraction ? 1 : 0;
    } else if (!is_fraction) {
      ++number.exponent;
    }
  }
  text.remove_prefix(count);
  return count;
}

bool take_group_separator(std::string_view& text, char mark) {
  using namespace std::string_view_literals;
  for (const auto separator : {mark == '.' ? ","sv : "."sv, " "sv, "'"sv, "\u00a0"sv, "\u202f"sv}) {
    if (!text.starts_with(separator)) continue;
    text.remove_prefix(separator.size());
    return true;
  }
  return false;
}

bool take_exponent(std::string_view text, Decimal& number) {
  if (text[0] != 'e' && text[0] != 'E') return false;
  text.remove_prefix(text.substr(1).starts_with('+') ? 2 : 1);
  int8_t exponent = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), exponent);
  number.exponent += exponent;
  return error == std::errc() && end == text.end();
}

}  // namespace

std::optional<Decimal::Rounded> Decimal::rounded(int shift) const {
  if (digits == 0 || shift < -kMostDigits) return Rounded{0, 0};
  uint64_t whole = 0;
  double rest = 0;
  if (shift >= 0) {
    if (shift > kMostDigits || __builtin_mul_overflow(digits, kPowers[shift], &whole)) return {};
  } else {
    const uint64_t unit = kPowers[-shift];
    const uint64_t remainder = digits % unit;
    const int up = remainder >= unit / 2 ? 1 : 0;
    whole = digits / unit + up;
    rest = static_cast<double>(remainder) / static_cast<double>(unit) - up;
  }
  if (whole > static_cast<uint64_t>(kLargest)) return {};
  const int sign = is_negative ? -1 : 1;
  return Rounded{sign * static_cast<int64_t>(whole),
                 static_cast<int16_t>(rest == 0 ? 0 : sign * std::lround(1000 * rest))};
}

std::optional<Decimal> parse_any_decimal(std::string_view text, char mark) {
  constexpr size_t kLongest = 100;
  if (text.empty() || text.size() > kLongest) return {};
  Decimal number{.is_negative = text[0] == '-'};
  if (text[0] == '-' || text[0] == '+') text.remove_prefix(1);
  size_t count = take_digits(text, number, false);
  if (!text.empty() && text[0] != mark && number.digits > 0 && count <= 3) {
    while (take_group_separator(text, mark)) {
      if (take_digits(text, number, false) != 3) return {};
    }
  }
  if (text.starts_with(mark)) {
    text.remove_prefix(1);
    count += take_digits(text, number, true);
  }
  if (count == 0 || (!text.empty() && !take_exponent(text, number))) return {};
  return number;
}

char evident_decimal_mark(std::string_view text) {
  const bool takes_point = parse_decimal(text, '.').has_value();
  if (takes_point == parse_decimal(text, ',').has_value()) return 0;
  return takes_point ? '.' : ',';
}

}  // namespace opgauge
