#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

struct CsvRow {
  int64_t line;
  std::vector<std::string> cells;  ///< Trimmed, and without the empty ones at the end.
};

struct CsvTable {
  CsvRow header;  ///< In lower case.
  std::vector<CsvRow> rows;
  char separator;
};

/// Reads a table as people save one: with commas, semicolons or tabs, and perhaps a title, empty
/// rows or # comments. The header is the first line that `is_header` takes with one of those
/// separators. Throws InputError, which starts with the line.
CsvTable parse_csv(std::string_view text,
                   const std::function<bool(const std::vector<std::string>&)>& is_header,
                   std::string_view header_wanted);

/// The same row by row, for a table too large to copy. The header keeps its letter case.
void scan_csv(std::string_view text,
              const std::function<bool(const std::vector<std::string>&)>& is_header,
              std::string_view header_wanted,
              const std::function<void(const CsvRow&, char separator)>& on_header,
              const std::function<void(CsvRow&)>& on_row);

}  // namespace opgauge
