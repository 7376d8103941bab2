#include <fmt/core.h>
#include <sqlite3.h>

#include <algorithm>
#include <memory>

#include "base/csv_row.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "profile/export/export.h"

namespace opgauge {
namespace {

using enum ExportCell::Type;

class SqliteWriter {
 public:
  explicit SqliteWriter(const Draft& file) : file_(file), connection_(nullptr, sqlite3_close) {
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(std::filesystem::absolute(file.path()).c_str(), &connection,
                                       SQLITE_OPEN_READWRITE, nullptr);
    connection_.reset(connection);
    check(status);
    run("PRAGMA journal_mode = OFF");
    run("BEGIN");
  }

  void run(const std::string& sql) {
    check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
  }

  void add(const ExportTable& table) {
    std::vector<std::string> columns;
    for (const std::string& title : table.titles) {
      std::string& column = columns.emplace_back("\"");
      for (const char c : title) column.append(c == '"' ? 2 : 1, c);
      column += '"';
    }
    run(fmt::format("CREATE TABLE {} ({})", table.name, join(columns, ", ")));
    const std::string sql = fmt::format("INSERT INTO {} VALUES ({})", table.name,
                                        join(std::vector<std::string>(columns.size(), "?"), ","));
    sqlite3_stmt* insert = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &insert, nullptr));
    const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owner(insert, sqlite3_finalize);
    table.each_row([&](std::span<const ExportCell> row) {
      throw_if_interrupted();
      for (int position = 1; const ExportCell& cell : row) bind(insert, position++, cell);
      check(sqlite3_step(insert));
      sqlite3_reset(insert);
    });
  }

 private:
  static void bind(sqlite3_stmt* insert, int position, const ExportCell& cell) {
    // A real number holds 15 digits; a time stamp with more is stored as text.
    constexpr int64_t kLargestExact = 10'000'000'000'000'000;
    if (cell.type == kMissing) {
      sqlite3_bind_null(insert, position);
    } else if (cell.type == kText) {
      sqlite3_bind_text(insert, position, cell.text.data(), static_cast<int>(cell.text.size()),
                        SQLITE_STATIC);
    } else if (cell.type == kWhole) {
      sqlite3_bind_int64(insert, position, cell.whole);
    } else if (cell.type != kNumber && cell.whole >= kLargestExact) {
      sqlite3_bind_text(insert, position, micros_text(cell.whole).c_str(), -1, SQLITE_TRANSIENT);
    } else if (cell.type != kNumber) {
      sqlite3_bind_double(insert, position, static_cast<double>(cell.whole) / 1000);
    } else if (const auto whole = parse_integer(cell.text)) {
      sqlite3_bind_int64(insert, position, *whole);
    } else {
      sqlite3_bind_double(insert, position, parse_number(cell.text).value_or(0));
    }
  }

  void check(int status) const {
    if (status == SQLITE_OK || status == SQLITE_DONE) return;
    throw InputError(fmt::format("cannot write '{}': {}", file_.target().string(),
                                 sqlite3_errmsg(connection_.get())));
  }

  const Draft& file_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
};

char* write_cell(const ExportCell& cell, char* out) {
  if (cell.type == kMissing) return std::copy_n("N/A", 3, out);
  if (cell.type == kText || cell.type == kNumber)
    return write_csv_field(cell.text, cell.type == kNumber, out);
  out = cell.write_digits(out);
  if (cell.type == kStamp) *out++ = '\t';
  return out;
}

}  // namespace

void write_csv(const ExportTable& table, Draft& file) {
  constexpr size_t kPiece = 256 << 10;
  std::string header;
  for (const std::string& title : table.titles) header += csv_field(title, false) + ',';
  header.back() = '\n';
  file.append(header);
  std::vector<char> buffer(kPiece);
  size_t size = 0;
  table.each_row([&](std::span<const ExportCell> row) {
    size_t room = 0;
    for (const ExportCell& cell : row) room += csv_room(cell.text) + ExportCell::kLongestWhole;
    if (size + room > buffer.size()) {
      throw_if_interrupted();
      file.append({buffer.data(), std::exchange(size, 0)});
      buffer.resize(std::max(kPiece, room));
    }
    char* out = buffer.data() + size;
    for (const ExportCell& cell : row) {
      out = write_cell(cell, out);
      *out++ = ',';
    }
    out[-1] = '\n';
    size = out - buffer.data();
  });
  file.append({buffer.data(), size});
}

void write_sqlite(const std::vector<ExportTable>& tables, Draft& file) {
  SqliteWriter writer(file);
  for (const ExportTable& table : tables) writer.add(table);
  writer.run("COMMIT");
}

}  // namespace opgauge
