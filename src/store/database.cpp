#include "store/database.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "base/text.h"

namespace opgauge {
namespace {

constexpr int kApplicationId = 0x6f706767;  // "opgg"
constexpr int kBusyMilliseconds = 10000;

}  // namespace

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close(connection); }

// The journal is SQLite's default: unlike its write-ahead log, it works on network file systems.
Database::Database(std::filesystem::path file, const std::vector<std::string>& tables)
    : file_(std::move(file)) {
  std::error_code error;
  std::filesystem::create_directories(file_.parent_path(), error);
  if (error) fail(error.message());
  sqlite3* connection = nullptr;
  // By its absolute path, which cannot be taken for a URI.
  const int status = sqlite3_open(std::filesystem::absolute(file_).c_str(), &connection);
  connection_.reset(connection);
  if (status != SQLITE_OK) fail(sqlite3_errstr(status));
  sqlite3_busy_timeout(connection, kBusyMilliseconds);
  if (is_ready()) return;
  transaction([&] {
    if (is_ready()) return;  // Another run was quicker.
    for (const std::string& statement : tables) run(statement);
    run(fmt::format("PRAGMA application_id = {}", kApplicationId));
    run(fmt::format("PRAGMA user_version = {}", kFormatVersion));
  });
}

bool Database::is_ready() {
  const Row facts = run("SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
                        "FROM pragma_application_id, pragma_user_version")
                        .at(0);
  if (facts[2] == "0") return false;
  if (parse_integer(facts[0]) != kApplicationId) fail("it is another program's database");
  if (parse_integer(facts[1]) != kFormatVersion) {
    fail(fmt::format("its format version is {}, and this opgauge reads {}", facts[1],
                     kFormatVersion));
  }
  return true;
}

std::vector<Database::Row> Database::run(const std::string& sql, const std::vector<Value>& values) {
  sqlite3_stmt* statement = nullptr;
  int status = sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr);
  const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(statement,
                                                                         sqlite3_finalize);
  for (int i = 0; status == SQLITE_OK && i < std::ssize(values); ++i) {
    if (const auto* text = std::get_if<std::string>(&values[i])) {
      status = text->find('\0') == std::string::npos
                   ? sqlite3_bind_text64(statement, i + 1, text->data(), text->size(), nullptr,
                                         SQLITE_UTF8)
                   : sqlite3_bind_blob64(statement, i + 1, text->data(), text->size(), nullptr);
    } else {
      status = sqlite3_bind_double(statement, i + 1, std::get<double>(values[i]));
    }
  }
  if (status != SQLITE_OK) fail(sqlite3_errmsg(connection_.get()));
  std::vector<Row> rows;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int i = 0; i < sqlite3_column_count(statement); ++i) {
      const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, i));
      row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement, i));
    }
  }
  if (status != SQLITE_DONE) fail(sqlite3_errmsg(connection_.get()));
  return rows;
}

void Database::roll_back() {
  sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::fail(const std::string& cause) const {
  throw StoreError(fmt::format("cannot use '{}': {}", file_.string(), cause));
}

}  // namespace opgauge
