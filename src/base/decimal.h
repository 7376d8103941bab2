#pragma once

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

  double value() const;

  /// The number times 10^`power`, unless that is too large.
  std::optional<Rounded> scaled(int power) const;
};

/// The whole of `text`, whose decimal mark is `mark`. The other of '.' and ',', a space or an
/// apostrophe may separate groups of three digits.
std::optional<Decimal> parse_decimal(std::string_view text, char mark = '.');

/// The decimal mark with which alone `text` is a number, or 0: "1,234" could have either.
char evident_decimal_mark(std::string_view text);

}  // namespace opgauge
