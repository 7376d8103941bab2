#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>

namespace opgauge {

/// A number as it was written, to 19 digits. A double would lose a time stamp's last three.
struct Decimal {
  /// A whole number, and what rounding to it left over.
  struct Rounded {
    int64_t whole;
    int16_t thousandths;
  };

  uint64_t digits = 0;
  int exponent = 0;  ///< Of ten, at the last digit.
  bool is_negative = false;

  static constexpr int kMostDigits = 19;
  static constexpr auto kPowers = [] {
    std::array<uint64_t, kMostDigits + 1> powers{1};
    for (size_t i = 1; i < powers.size(); ++i) powers[i] = 10 * powers[i - 1];
    return powers;
  }();

  double value() const {
    const auto size = static_cast<double>(digits);
    const double result = exponent <= 0 && exponent >= -kMostDigits
                              ? size / static_cast<double>(kPowers[-exponent])
                              : size * std::pow(10.0, exponent);
    return is_negative ? -result : result;
  }

  /// The number times 10^`power`, unless that is too large.
  std::optional<Rounded> scaled(int power) const {
    const int shift = exponent + power;
    int64_t whole = 0;
    if (shift < 0 || shift > kMostDigits || is_negative ||
        __builtin_mul_overflow(digits, kPowers[shift], &whole) || whole > kLargest) {
      return rounded(shift);
    }
    return Rounded{whole, 0};
  }

 private:
  static constexpr int64_t kLargest = int64_t{1} << 62;

  std::optional<Rounded> rounded(int shift) const;
};

/// The whole of `text`, whose decimal mark is `mark`. The other of '.' and ',', a space or an
/// apostrophe may separate groups of three digits.
std::optional<Decimal> parse_any_decimal(std::string_view text, char mark);

/// The same, with the usual case inline: a large table holds tens of millions.
[[gnu::always_inline]] inline std::optional<Decimal> parse_decimal(std::string_view text,
                                                                   char mark = '.') {
  if (text.empty()) return std::nullopt;
  uint64_t digits = 0;
  size_t point = text.size();
  for (size_t i = 0; i < text.size(); ++i) {
    if (const auto digit = static_cast<unsigned char>(text[i] - '0'); digit <= 9) {
      digits = 10 * digits + digit;
    } else if (text[i] == mark && point == text.size() && i > 0) {
      point = i;
    } else {
      return parse_any_decimal(text, mark);
    }
  }
  const bool has_point = point < text.size();
  if (text.size() - (has_point ? 1 : 0) > Decimal::kMostDigits)
    return parse_any_decimal(text, mark);
  return Decimal{digits, has_point ? static_cast<int>(point + 1 - text.size()) : 0};
}

/// The decimal mark with which alone `text` is a number, or 0: "1,234" could have either.
char evident_decimal_mark(std::string_view text);

}  // namespace opgauge
