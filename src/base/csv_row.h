#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace opgauge {

/// A cell as CSV writes it. Text stays text in a spreadsheet.
std::string csv_field(std::string_view text, bool numeric);

/// The same, into `csv_room` bytes. Returns the end.
char* write_csv_field(std::string_view text, bool numeric, char* out);
inline size_t csv_room(std::string_view text) { return 2 * text.size() + 3; }

/// Splits one row of CSV at a time, without copying it.
class RowSplitter {
 public:
  explicit RowSplitter(char separator) : separator_(separator) {}

  /// Reads the row that `text` starts with, and returns its length with its line end. Returns 0
  /// if it may go on past the text, unless `is_all`.
  size_t split(std::string_view text, bool is_all);

  size_t size() const { return count_; }

  /// As it stands in the file. Empty past the row's end.
  std::string_view raw(size_t cell) const {
    return cell < count_ ? std::string_view(row_ + starts_[cell], row_ + starts_[cell + 1] - 1)
                         : std::string_view();
  }

  /// Trimmed and unquoted. The view lasts until the next call.
  std::string_view text(size_t cell) const {
    const std::string_view value = raw(cell);
    const auto is_plain = [](char c) { return static_cast<unsigned char>(c) > '"'; };
    return value.empty() || (is_plain(value.front()) && is_plain(value.back())) ? value
                                                                                : cleaned(value);
  }

  /// Every cell's text, less the empty ones at the end.
  std::vector<std::string> texts() const;

  /// How many lines it takes: more than one if a quoted cell holds line ends.
  int64_t lines() const { return lines_; }

  /// Such a row ends with its first line, so that it does not swallow the next ones.
  bool has_open_quote() const { return has_open_quote_; }

 private:
  std::string_view cleaned(std::string_view value) const;
  size_t after_quoted(std::string_view text, size_t quote, bool is_all);
  size_t finish(std::string_view text, size_t end, bool is_all);

  char separator_;
  const char* row_ = nullptr;
  std::vector<uint32_t> starts_;
  size_t count_ = 0;
  int64_t lines_ = 0;
  bool has_open_quote_ = false;
  mutable std::string unquoted_;
};

}  // namespace opgauge
