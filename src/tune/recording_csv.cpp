#include <fmt/core.h>

#include <algorithm>

#include "base/csv.h"
#include "base/error.h"
#include "base/text.h"
#include "tune/recording.h"

namespace opgauge::tune {
namespace {

using Cells = std::vector<std::string>;

/// Of a column called "time_ms", "Time (us)" or "time".
std::optional<double> time_unit_of(const std::string& title) {
  const std::string name = lowercase(title);
  if (!name.starts_with("time")) return std::nullopt;
  if (name == "time") return 1;
  const size_t first = name.find_first_not_of("_ ([", 4);
  if (first == std::string::npos || first == 4) return std::nullopt;
  return milliseconds_in(name.substr(first, name.find_first_of(")]") - first));
}

/// Columns that tuners write about a trial. As parameters, they would give the times away.
bool is_bookkeeping(const std::string& title) {
  constexpr std::array kTitles{"",        "trial",     "status",       "message",
                               "times",   "timestamp", "tflops",       "gflops",
                               "gflop/s", "gb/s",      "bandwidth_gbs"};
  const std::string name = lowercase(title);
  return std::ranges::count(kTitles, name) > 0 || name.ends_with("_time") || name.ends_with("_ms");
}

bool is_header(const Cells& cells) {
  return cells.size() > 1 && std::ranges::any_of(cells, [](const std::string& cell) {
           return time_unit_of(cell).has_value();
         });
}

/// Also a full-width one, U+FF10 to U+FF19, as East Asian keyboards type them.
bool has_digit(std::string_view cell) {
  for (size_t i = 0; i < cell.size(); ++i) {
    const std::string_view three = cell.substr(i, 3);
    if ((cell[i] >= '0' && cell[i] <= '9') || (three >= "０" && three <= "９")) return true;
  }
  return false;
}

class Table {
 public:
  /// With `is_narrow`, only the columns before the time are parameters, if there are any.
  Table(const CsvRow& header, char separator, bool is_narrow)
      : titles_(header.cells), separator_(separator) {
    Cells names;
    for (size_t i = 0; i < titles_.size(); ++i) {
      if (const auto unit = time_unit_of(titles_[i])) {
        if (unit_ > 0) fail(header, "two columns hold a time; keep one");
        unit_ = *unit;
        time_column_ = i;
      } else if (is_bookkeeping(titles_[i])) {
        continue;
      } else if (is_narrow && unit_ > 0 && !names.empty()) {
        left_out_.push_back(titles_[i]);
      } else {
        columns_.push_back(i);
        names.push_back(titles_[i]);
      }
    }
    builder_ = Recording::Builder(names);
    values_.resize(names.size());
  }

  void add(CsvRow& row) {
    if (row.cells.size() > titles_.size()) {
      fail(row, fmt::format("{} cells under {} titles", row.cells.size(), titles_.size()));
    }
    row.cells.resize(titles_.size());
    if (separator_ != ',') undo_decimal_commas(row);
    ++rows_;
    for (size_t i = 0; i < columns_.size(); ++i) {
      values_[i] = std::move(row.cells[columns_[i]]);
      if (values_[i].empty()) fail(row, titles_[columns_[i]] + " has no value");
    }
    try {
      builder_.add(values_, outcome_of(row.cells[time_column_]));
    } catch (const InputError& error) {
      fail(row, error.what());
    }
  }

  /// Nothing if rows are alike without the columns that were left out.
  std::optional<Recording> finish() {
    Recording recording = std::move(builder_).finish();
    if (left_out_.empty()) return recording;
    if (recording.points().size() < rows_) return std::nullopt;
    recording.warnings.push_back("after the time, and taken for no parameter: " +
                                 join(left_out_, ", "));
    return recording;
  }

 private:
  [[noreturn]] static void fail(const CsvRow& row, const std::string& cause) {
    throw InputError(fmt::format("line {}: {}", row.line, cause));
  }

  void undo_decimal_commas(CsvRow& row) const {
    for (std::string& cell : row.cells) {
      std::string dotted = cell;
      std::ranges::replace(dotted, ',', '.');
      if (dotted == cell || !parse_number(dotted)) continue;
      if (separator_ == '\t' && cell.size() - cell.find(',') == 4 && cell[0] != '0') {
        fail(row,
             fmt::format("the comma in '{}' may mark thousands or decimals; write a point, or none",
                         cell));
      }
      cell = dotted;
    }
  }

  Recording::Outcome outcome_of(const std::string& cell) const {
    if (const auto time = parse_number(canonical_value(cell))) return outcome_from(*time * unit_);
    std::string bare = cell;
    std::erase_if(
        bare, [](char c) { return std::string_view("()[]").find(c) != std::string_view::npos; });
    if (milliseconds_in(bare)) {
      throw InputError(fmt::format("'{}' is a unit; put it in the title, as in time_us", cell));
    }
    if (!has_digit(cell) || cell == "#DIV/0!") return outcome_from(cell);
    throw InputError(fmt::format("{} is '{}'; write a plain number such as 1.25, or none",
                                 titles_[time_column_], cell));
  }

  Cells titles_;
  char separator_;
  size_t time_column_ = 0;
  double unit_ = 0;
  std::vector<size_t> columns_;
  Cells values_;
  Cells left_out_;
  size_t rows_ = 0;
  Recording::Builder builder_{Cells()};
};

}  // namespace

Recording read_csv_recording(std::string_view text) {
  for (bool is_narrow = true;; is_narrow = false) {
    std::unique_ptr<Table> table;
    scan_csv(
        text, is_header, "parameters and time_ms",
        [&](const CsvRow& header, char separator) {
          table = std::make_unique<Table>(header, separator, is_narrow);
        },
        [&](CsvRow& row) { table->add(row); });
    if (auto recording = table->finish()) return std::move(*recording);
  }
}

}  // namespace opgauge::tune
