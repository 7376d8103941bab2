#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "profile/profile.h"

struct sqlite3;
struct sqlite3_stmt;

namespace opgauge {

class ByteStream;

/// A row that a query returned, by the position of its columns.
class SqliteRow {
 public:
  explicit SqliteRow(sqlite3_stmt* statement) : statement_(statement) {}

  std::optional<int64_t> integer(int column) const;
  std::optional<double> number(int column) const;
  std::string_view text(int column) const;

  /// A device, a stream or a step.
  int32_t id(int column, int32_t otherwise) const;

  /// The product of three columns.
  std::optional<double> volume(int first_column) const;

  /// With the start in this column and the end in the next.
  template <typename Event>
  Event timed(Event event, int column) const {
    const auto start = integer(column);
    const auto end = integer(column + 1);
    if (!start || !end || __builtin_sub_overflow(*end, *start, &event.duration))
      event.duration = -1;
    event.start = start.value_or(0);
    return event;
  }

 private:
  sqlite3_stmt* statement_;
};

/// A profiler's database, opened so that it stays untouched. Every method throws InputError.
class SqliteFile {
 public:
  /// Returns why the row is skipped, or null.
  using Reader = std::function<const char*(const SqliteRow&)>;

  SqliteFile(const std::string& path, ByteStream& stream);

  /// A table or a view.
  bool has(const std::string& table) const { return !columns_of(table).empty(); }

  /// Reads a table, if it is there. Each column is names separated by '|', of which the first
  /// that the table has is read; if none, it is NULL. Skipped rows are located in `profile`.
  void each_row(const std::string& table, const std::vector<std::string>& columns, Profile& profile,
                const Reader& read) const;

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  std::vector<std::string> columns_of(const std::string& table) const;
  void query(const std::string& sql, const std::function<void(const SqliteRow&)>& take) const;

  std::string unpacked_;
  std::unique_ptr<sqlite3, Close> connection_;
};

/// A table of ids and the texts that they stand for. Only those in use enter the profile, since
/// some hold the environment of the user's process.
class StringTable {
 public:
  StringTable(const SqliteFile& file, const std::string& table, Profile& profile);

  std::string_view text(const SqliteRow& row, int column) const;

 private:
  std::unordered_map<int64_t, std::string> texts_;
};

}  // namespace opgauge
