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

/// A cell of an exported table. Numbers are in digits, so that times stay exact.
struct ExportCell {
  /// In CSV msprof ends a stamp with a tab, so that a spreadsheet keeps all its digits.
  enum class Type : uint8_t { kMissing, kText, kNumber, kStamp };

  Type type = Type::kMissing;
  std::string text;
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
