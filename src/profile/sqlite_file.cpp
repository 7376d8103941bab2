#include "profile/sqlite_file.h"

#include <fmt/core.h>
#include <sqlite3.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "base/byte_stream.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"

namespace opgauge {
namespace {

/// Without a log beside it, "immutable" keeps SQLite from making lock files there.
std::string read_only_uri(const std::string& path) {
  std::string uri = "file:";
  for (const unsigned char c : path) {
    uri += std::isalnum(c) != 0 ? std::string(1, c) : fmt::format("%{:02x}", c);
  }
  return uri + (access((path + "-wal").c_str(), F_OK) == 0 ? "?mode=ro" : "?immutable=1");
}

std::string whole_content(ByteStream& stream) {
  constexpr size_t kLargest = 1 << 30;
  std::string content;
  do {
    content += stream.window();
    stream.consume(stream.window().size());
    if (content.size() > kLargest) {
      throw InputError(fmt::format("a packed or piped database may hold {}; unpack it to a file",
                                   format_bytes(kLargest)));
    }
  } while (stream.extend());
  // In memory there is no write-ahead log, whatever these two bytes of the header say.
  if (content.size() > 19) content[18] = content[19] = 1;
  return content;
}

}  // namespace

std::optional<int64_t> SqliteRow::integer(int column) const {
  const int type = sqlite3_column_type(statement_, column);
  if (type == SQLITE_TEXT) return parse_integer(text(column));
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::optional<double> SqliteRow::number(int column) const {
  const int type = sqlite3_column_type(statement_, column);
  if (type != SQLITE_INTEGER && type != SQLITE_FLOAT) return parse_number(text(column));
  return sqlite3_column_double(statement_, column);
}

std::string_view SqliteRow::text(int column) const {
  const auto* value = reinterpret_cast<const char*>(sqlite3_column_text(statement_, column));
  return value != nullptr ? value : "";
}

int32_t SqliteRow::id(int column, int32_t otherwise) const {
  const int64_t value = integer(column).value_or(-1);
  return value >= 0 && value <= INT32_MAX ? static_cast<int32_t>(value) : otherwise;
}

std::optional<double> SqliteRow::volume(int first_column) const {
  const auto x = number(first_column);
  if (!x) return std::nullopt;
  return *x * number(first_column + 1).value_or(1) * number(first_column + 2).value_or(1);
}

void SqliteFile::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

SqliteFile::SqliteFile(const std::string& path, ByteStream& stream) {
  const bool is_plain = stream.is_plain_file();
  sqlite3* connection = nullptr;
  int status =
      sqlite3_open_v2(is_plain ? read_only_uri(path).c_str() : ":memory:", &connection,
                      SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection);
  if (status == SQLITE_OK && !is_plain) {
    unpacked_ = whole_content(stream);
    status = sqlite3_deserialize(
        connection, "main", reinterpret_cast<unsigned char*>(unpacked_.data()),
        std::ssize(unpacked_), std::ssize(unpacked_), SQLITE_DESERIALIZE_READONLY);
  }
  if (status != SQLITE_OK) throw InputError(sqlite3_errstr(status));
  sqlite3_progress_handler(connection, 100'000, [](void*) { return interrupt_signal(); }, nullptr);
}

void SqliteFile::query(const std::string& sql,
                       const std::function<void(const SqliteRow&)>& take) const {
  sqlite3_stmt* prepared = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &prepared, nullptr);
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(prepared, sqlite3_finalize);
  if (status == SQLITE_OK) {
    while ((status = sqlite3_step(prepared)) == SQLITE_ROW) take(SqliteRow(prepared));
  }
  throw_if_interrupted();
  if (status != SQLITE_DONE) {
    throw InputError(fmt::format("SQLite says: {}", sqlite3_errmsg(connection_.get())));
  }
}

std::vector<std::string> SqliteFile::columns_of(const std::string& table) const {
  std::vector<std::string> names;
  query(fmt::format("SELECT name FROM pragma_table_info('{}')", table),
        [&](const SqliteRow& row) { names.push_back(lowercase(row.text(0))); });
  return names;
}

void SqliteFile::each_row(const std::string& table, const std::vector<std::string>& columns,
                          Profile& profile, const Reader& read) const {
  const std::vector<std::string> present = columns_of(table);
  if (present.empty()) return;
  std::vector<std::string> selected;
  for (const std::string& column : columns) {
    const std::vector<std::string> choices = split(lowercase(column), '|');
    const auto found = std::ranges::find_first_of(choices, present);
    selected.push_back(found != choices.end() ? fmt::format("[{}]", *found) : "NULL");
  }
  int64_t number = 0;
  query(fmt::format("SELECT {} FROM [{}]", join(selected, ","), table), [&](const SqliteRow& row) {
    ++number;
    if (const char* fault = read(row)) profile.skip(fmt::format("{} row {}", table, number), fault);
  });
}

StringTable::StringTable(const SqliteFile& file, const std::string& table, Profile& profile) {
  file.each_row(table, {"id", "value"}, profile, [&](const SqliteRow& row) {
    if (const auto id = row.integer(0)) texts_.emplace(*id, row.text(1));
    return nullptr;
  });
}

std::string_view StringTable::text(const SqliteRow& row, int column) const {
  const auto id = row.integer(column);
  if (!id) return row.text(column);
  const auto found = texts_.find(*id);
  return found != texts_.end() ? std::string_view(found->second) : std::string_view();
}

}  // namespace opgauge
