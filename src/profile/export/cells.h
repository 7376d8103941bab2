#pragma once

#include <string_view>

#include "profile/export/export.h"

// Each gives a missing cell for a missing value: an empty text, a negative id, `kNoTime`, NaN.

namespace opgauge::cells {

using Row = std::vector<ExportCell>;

ExportCell text(std::string_view value);
ExportCell id(int64_t value);
ExportCell micros(Nanos time);
ExportCell stamp(Nanos time);
ExportCell number(double value);

/// To three decimals, in the shortest form that has one: "218.46", "0.0".
ExportCell rounded(double value);

}  // namespace opgauge::cells
