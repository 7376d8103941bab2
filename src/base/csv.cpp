#include "base/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/csv_row.h"
#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// The reading of this line that gives a header with the most columns.
std::optional<CsvTable> as_header(
    std::string_view line, int64_t number,
    const std::function<bool(const std::vector<std::string>&)>& is_header) {
  if (line.starts_with('#')) return std::nullopt;
  const std::string lower = lowercase(line);
  std::optional<CsvTable> best;
  // A single column needs no separator, and so no quotes around its commas.
  for (const char separator : {'\0', ',', ';', '\t'}) {
    RowSplitter splitter(separator);
    splitter.split(lower, true);
    CsvRow row{number, splitter.texts()};
    if (!is_header(row.cells) || (best && row.cells.size() <= best->header.cells.size())) continue;
    best = {std::move(row), {}, separator};
  }
  return best;
}

}  // namespace

void scan_csv(std::string_view text,
              const std::function<bool(const std::vector<std::string>&)>& is_header,
              std::string_view header_wanted,
              const std::function<void(const CsvRow&, char separator)>& on_header,
              const std::function<void(CsvRow&)>& on_row) {
  constexpr int64_t kLastHeaderLine = 100;
  std::optional<CsvTable> table;
  std::string_view line;
  for (int64_t number = 1; !table && !text.empty() && number <= kLastHeaderLine; ++number) {
    line = text.substr(0, text.find('\n'));
    table = as_header(line, number, is_header);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  if (!table) throw InputError(fmt::format("line 1: found no header with {}", header_wanted));

  RowSplitter splitter(table->separator);
  splitter.split(line, true);
  on_header({table->header.line, splitter.texts()}, table->separator);
  for (int64_t number = table->header.line + 1; !text.empty(); number += splitter.lines()) {
    const bool is_comment = text.starts_with('#');
    const std::string_view rest = is_comment ? text.substr(0, text.find('\n')) : text;
    text.remove_prefix(std::min(text.size(), splitter.split(rest, true) + (is_comment ? 1 : 0)));
    if (is_comment) continue;
    if (splitter.has_open_quote()) {
      throw InputError(fmt::format("line {}: a quote is never closed", number));
    }
    CsvRow row{number, splitter.texts()};
    // Files that were joined repeat their header.
    if (row.cells.empty() || std::ranges::equal(row.cells, table->header.cells, {}, lowercase))
      continue;
    on_row(row);
  }
}

CsvTable parse_csv(std::string_view text,
                   const std::function<bool(const std::vector<std::string>&)>& is_header,
                   std::string_view header_wanted) {
  CsvTable table{};
  scan_csv(
      text, is_header, header_wanted,
      [&](const CsvRow& header, char separator) {
        table = {header, {}, separator};
        for (std::string& cell : table.header.cells) cell = lowercase(cell);
      },
      [&](CsvRow& row) { table.rows.push_back(std::move(row)); });
  return table;
}

}  // namespace opgauge
