#pragma once

#include <filesystem>
#include <memory>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

struct sqlite3;

namespace opgauge {

/// The store cannot be used. No measurement need fail for that.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One of opgauge's SQLite files. Every method throws StoreError.
class Database {
 public:
  using Value = std::variant<double, std::string>;
  using Row = std::vector<std::string>;

  static constexpr int kFormatVersion = 1;

  /// Creates it by those statements if need be. A file of a later format, or of another program,
  /// is left untouched.
  Database(std::filesystem::path file, const std::vector<std::string>& tables);

  /// Runs one statement, waiting for other processes' if it must.
  std::vector<Row> run(const std::string& sql, const std::vector<Value>& values = {});

  /// All of its statements take effect, or none.
  template <typename Work>
  void transaction(const Work& work) {
    run("BEGIN IMMEDIATE");
    try {
      work();
      run("COMMIT");
    } catch (const StoreError&) {
      roll_back();
      throw;
    }
  }

 private:
  struct Close {
    void operator()(sqlite3* connection) const;
  };

  bool is_ready();
  void roll_back();
  [[noreturn]] void fail(const std::string& cause) const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, Close> connection_;
};

}  // namespace opgauge
