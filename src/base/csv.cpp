#include "base/csv.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/text.h"

namespace opgauge {
namespace {

class Scanner {
 public:
  Scanner(std::string_view text, char separator, int64_t line)
      : text_(text), separator_(separator), line_(line) {}

  bool at_end() const { return text_.empty(); }
  bool has_open_quote() const { return open_quote_; }

  CsvRow next_row() {
    CsvRow row{line_};
    if (text_.starts_with('#')) take_until('\n');
    do {
      row.cells.push_back(next_cell());
    } while (skip(separator_));
    if (skip('\n')) ++line_;
    while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
    return row;
  }

 private:
  bool skip(char c) {
    if (!text_.starts_with(c)) return false;
    text_.remove_prefix(1);
    return true;
  }

  std::string_view take_until(char end, char other_end = '\n') {
    const std::array ends{end, other_end};
    const std::string_view taken =
        text_.substr(0, text_.find_first_of(ends.data(), 0, ends.size()));
    text_.remove_prefix(taken.size());
    return taken;
  }

  std::string next_cell() {
    std::string cell;
    while (skip(' ')) continue;
    for (bool quoted = skip('"'); quoted;) {
      cell += take_until('"', '"');
      open_quote_ = !skip('"');
      quoted = skip('"');
      if (quoted) cell += '"';
    }
    line_ += std::ranges::count(cell, '\n');
    cell += take_until(separator_);
    return std::string(trim(cell));
  }

  std::string_view text_;
  char separator_;
  int64_t line_;
  bool open_quote_ = false;
};

/// The reading of this line that gives a header with the most columns.
std::optional<CsvTable> as_header(
    std::string_view line, int64_t number,
    const std::function<bool(const std::vector<std::string>&)>& is_header) {
  const std::string lower = lowercase(line);
  std::optional<CsvTable> best;
  // A single column needs no separator, and so no quotes around its commas.
  for (const char separator : {'\0', ',', ';', '\t'}) {
    CsvRow row = Scanner(lower, separator, number).next_row();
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

  for (Scanner scanner(text, table->separator, table->header.line + 1); !scanner.at_end();) {
    CsvRow row = scanner.next_row();
    if (scanner.has_open_quote()) {
      throw InputError(fmt::format("line {}: a quote is never closed", row.line));
    }
    // Files that were joined repeat their header.
    if (row.cells.empty() || std::ranges::equal(row.cells, table->header.cells, {}, lowercase))
      continue;
    table->rows.push_back(std::move(row));
  }
  return std::move(*table);
}

}  // namespace opgauge
