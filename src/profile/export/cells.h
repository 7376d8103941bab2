#pragma once

#include <cmath>
#include <string_view>

#include "base/rounding.h"
#include "profile/export/export.h"

// Each gives a missing cell for a missing value: an empty text, a negative id, `kNoTime`, NaN.

namespace opgauge::cells {

using Row = std::vector<ExportCell>;
using Type = ExportCell::Type;

inline ExportCell text(std::string_view value) {
  return {value.empty() ? Type::kMissing : Type::kText, std::string(value)};
}
inline ExportCell id(int64_t value) {
  return {value < 0 ? Type::kMissing : Type::kWhole, {}, value};
}
inline ExportCell micros(Nanos time) {
  return {time == kNoTime ? Type::kMissing : Type::kMicros, {}, time};
}
inline ExportCell stamp(Nanos time) {
  return {time == kNoTime ? Type::kMissing : Type::kStamp, {}, time};
}

ExportCell number(double value);

/// To three decimals.
inline ExportCell rounded(double value) {
  constexpr double kLargest = 1e12;
  if (std::abs(value) < kLargest)
    return {Type::kThousandths, {}, static_cast<int64_t>(round_scaled(value, 1000))};
  return number(value);
}

}  // namespace opgauge::cells
