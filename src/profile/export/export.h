#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/draft.h"
#include "profile/capture.h"

namespace opgauge {

/// A cell of an exported table. Times are whole numbers, so that they stay exact.
struct ExportCell {
  enum class Type : uint8_t {
    kMissing,
    kText,
    kNumber,  ///< Its digits are in `text`. Those below are in `whole`.
    kWhole,
    kThousandths,  ///< "218.46", "0.0".
    kMicros,       ///< "218.460".
    kStamp,        ///< In CSV msprof adds a tab, so that a spreadsheet keeps all its digits.
  };
  static constexpr size_t kLongestWhole = 24;

  Type type = Type::kMissing;
  std::string text;
  int64_t whole = 0;

  /// For those in `whole`. Returns the end.
  char* write_digits(char* out) const;
};

struct ExportTable {
  using Sink = std::function<void(std::span<const ExportCell>)>;

  std::string name;
  std::vector<std::string> titles;
  std::function<void(const Sink&)> each_row;
};

/// msprof's tables, then those for which it has no name. They read `capture` when they are written.
std::vector<ExportTable> export_tables(const Capture& capture);

/// Nanoseconds as microseconds with three decimals.
std::string micros_text(Nanos time);

// Each throws InputError.
void write_csv(const ExportTable& table, Draft& file);
void write_sqlite(const std::vector<ExportTable>& tables, Draft& file);

/// Chrome's trace format as PyTorch writes it, which Perfetto and opgauge both read.
void write_trace(const Capture& capture, Draft& file);

}  // namespace opgauge
