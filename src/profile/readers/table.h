#pragma once

#include <initializer_list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "base/byte_stream.h"
#include "base/csv_row.h"
#include "base/decimal.h"
#include "profile/profile.h"

namespace opgauge {

/// The line that names a table's columns.
class Header {
 public:
  /// Past the end of every row, so that its cells are empty.
  static constexpr size_t kAbsent = SIZE_MAX - 1;

  /// The first line near the start of the stream that `fits` takes, split at commas, semicolons
  /// or tabs. Consumes nothing.
  static std::optional<Header> find(ByteStream& stream,
                                    const std::function<bool(const Header&)>& fits);

  /// The column of the first of these fields that is there. Throws InputError if it is there twice.
  size_t column(std::initializer_list<std::string_view> choices) const;
  bool has(std::initializer_list<std::string_view> all) const;

  std::vector<std::string> titles;
  std::vector<std::string> fields;
  char separator = ',';
  int64_t line = 0;
  size_t end = 0;  ///< In the stream's window.
};

/// A column of times, and the power of ten that makes them nanoseconds.
struct TimeColumn {
  size_t index;
  int power;
};

/// The power of ten from "us", "usecond" and the like to nanoseconds.
std::optional<int> time_power(std::string_view unit);

/// Streams a vendor's CSV into a profile. A row that cannot be read is counted and located there.
class Table {
 public:
  /// Thrown while a row is read, to skip it.
  class BadRow : public std::runtime_error {
   public:
    using std::runtime_error::runtime_error;
  };

  Table(ByteStream& stream, Header header, Profile& profile);

  const Header& header() const { return header_; }
  size_t column(std::initializer_list<std::string_view> choices) const {
    return header_.column(choices);
  }

  /// In the unit that its title names, else in 10^`usual_power` ns.
  TimeColumn time_column(std::initializer_list<std::string_view> choices, int usual_power) const;

  /// A little more than the file seems to hold.
  size_t likely_rows() const;

  /// Calls `read` for each row that has at least `fewest_cells`; by default, all of them.
  void each_row(const std::function<void()>& read, size_t fewest_cells = 0);

  /// Empty for "N/A". The view lasts until the next call.
  std::string_view text(size_t column) const;
  std::string_view raw(size_t column) const { return row_.raw(column); }

  /// Nothing for an empty cell. Throws BadRow for one that holds no number.
  std::optional<Decimal> decimal(size_t column) const;
  std::optional<Decimal> decimal_if_any(size_t column) const;

  /// For a value that the row can do without: an unreadable one is counted, and missing.
  [[gnu::always_inline]] std::optional<double> number(size_t column) {
    const char mark = mark_of(column);
    const auto value = mark != 0 ? parse_decimal(row_.raw(column), mark) : std::nullopt;
    return value ? value->value() : unusual_number(column);
  }
  std::optional<double> product(std::initializer_list<size_t> columns);

  /// The number that ends the cell, as in "Agent 1".
  int32_t id(size_t column, int32_t otherwise) const;

  /// Throws BadRow if it is missing.
  Decimal::Rounded time(TimeColumn column) const;

  /// kNoTime if it is missing.
  Nanos stamp(TimeColumn column);

  /// Throws BadRow if the profile refuses it.
  void add(const Task& task);

 private:
  std::optional<double> unusual_number(size_t column);
  bool next_row();
  bool is_blank() const;
  void check_shape(size_t fewest_cells) const;
  void pass_over(std::string_view cause);
  void find_decimal_marks();
  char mark_of(size_t column) const { return column < marks_.size() ? marks_[column] : '.'; }
  std::string place() const;

  ByteStream& stream_;
  Header header_;
  Profile& profile_;
  RowSplitter row_;
  int64_t line_ = 0;
  int64_t next_line_;
  std::vector<char> marks_;  ///< Each column's decimal mark; 0 if the first rows do not show it.
  bool is_in_other_table_ = false;
};

}  // namespace opgauge
