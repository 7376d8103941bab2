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

CsvTable parse_csv(std::string_view text,
                   const std::function<bool(const std::vector<std::string>&)>& is_header,
                   std::string_view header_wanted) {
  constexpr int64_t kLastHeaderLine = 100;
  std::optional<CsvTable> table;
  for (int64_t number = 1; !table && !text.empty() && number <= kLastHeaderLine; ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    table = as_header(line, number, is_header);
    text.remove_prefix(std::min(text.size(), line.size() + 1));
  }
  if (!table) throw InputError(fmt::format("line 1: found no header with {}", header_wanted));

  RowSplitter splitter(table->separator);
  for (int64_t line = table->header.line + 1; !text.empty(); line += splitter.lines()) {
    const bool is_comment = text.starts_with('#');
    const std::string_view rest = is_comment ? text.substr(0, text.find('\n')) : text;
    text.remove_prefix(std::min(text.size(), splitter.split(rest, true) + (is_comment ? 1 : 0)));
    if (is_comment) continue;
    if (splitter.has_open_quote()) {
      throw InputError(fmt::format("line {}: a quote is never closed", line));
    }
    CsvRow row{line, splitter.texts()};
    // Files that were joined repeat their header.
    if (row.cells.empty() || std::ranges::equal(row.cells, table->header.cells, {}, lowercase))
      continue;
    table->rows.push_back(std::move(row));
  }
  return std::move(*table);
}

}  // namespace opgauge
