#include "store/tuning_store.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "base/text.h"
#include "store/file_stamps.h"

namespace opgauge {
namespace {

constexpr const char* kFileName = "tuning.sqlite";
constexpr double kMostSearches = 2000;

const std::vector<std::string> kTables{
    "CREATE TABLE searches (key TEXT PRIMARY KEY, family TEXT NOT NULL)",
    R"(CREATE TABLE trials (search TEXT NOT NULL, parameters BLOB NOT NULL, status TEXT NOT NULL,
       message TEXT NOT NULL, times_ms TEXT NOT NULL, failed_to_compile INTEGER NOT NULL,
       dropped INTEGER NOT NULL, cost_s REAL NOT NULL))",
    "CREATE INDEX trials_by_search ON trials (search)",
    "CREATE TABLE search_files (search TEXT, listing BLOB, PRIMARY KEY (search, listing))",
    "CREATE TABLE winners (problem TEXT PRIMARY KEY, build TEXT NOT NULL, parameters BLOB)"};

/// Values may hold commas, but no zero byte.
std::string packed(const Settings& settings) {
  std::string bytes;
  for (const auto& [name, value] : settings)
    bytes += fmt::format("{1}{0}{2}{0}", '\0', name, value);
  return bytes;
}

Settings unpacked(const std::string& bytes) {
  Settings settings;
  std::istringstream fields(bytes);
  for (std::string name; std::getline(fields, name, '\0');) {
    std::getline(fields, settings[name], '\0');
  }
  return settings;
}

std::vector<std::string> first_column(std::vector<Database::Row> rows) {
  std::vector<std::string> values;
  values.reserve(rows.size());
  for (Database::Row& row : rows) values.push_back(std::move(row[0]));
  return values;
}

}  // namespace

TuningStore::TuningStore(const std::filesystem::path& folder)
    : database_(folder / kFileName, kTables) {}

std::string TuningStore::stamp_in(const std::filesystem::path& folder) {
  return stamp_of(folder / kFileName);
}

void TuningStore::open_search(const std::string& search, const std::string& family) {
  database_.transaction([&] {
    database_.run("INSERT OR REPLACE INTO searches VALUES (?, ?)", {search, family});
    for (const std::string& old : first_column(database_.run(
             "SELECT key FROM searches ORDER BY rowid DESC LIMIT -1 OFFSET ?", {kMostSearches}))) {
      remove_contents(old);
      database_.run("DELETE FROM searches WHERE key = ?", {old});
    }
  });
}

void TuningStore::remove_contents(const std::string& search) {
  database_.run("DELETE FROM trials WHERE search = ?", {search});
  database_.run("DELETE FROM search_files WHERE search = ?", {search});
}

void TuningStore::clear_search(const std::string& search) {
  database_.transaction([&] { remove_contents(search); });
}

std::vector<StoredTrial> TuningStore::trials_of(const std::string& search) {
  std::vector<StoredTrial> trials;
  for (const Database::Row& row :
       database_.run("SELECT parameters, status, message, times_ms, failed_to_compile, dropped, "
                     "cost_s FROM trials WHERE search = ? ORDER BY rowid",
                     {search})) {
    const auto status = std::ranges::find(kStatusNames, row[1]) - kStatusNames.begin();
    Measurement measurement{.status = static_cast<Status>(status),
                            .message = row[2],
                            .failed_to_compile = row[4] == "1",
                            .dropped = row[5] == "1",
                            .cost = Seconds(parse_number(row[6]).value_or(0))};
    for (const std::string& text : split(row[3], ' ')) {
      const double time = parse_number(text).value_or(0);
      if (time > 0) measurement.times_ms.push_back(time);
    }
    // A damaged trial is made again.
    if (status == std::ssize(kStatusNames) || (status == 0) == measurement.times_ms.empty())
      continue;
    trials.push_back({unpacked(row[0]), std::move(measurement)});
  }
  return trials;
}

void TuningStore::add_trial(const std::string& search, const StoredTrial& trial,
                            const std::string& listing) {
  const Measurement& measurement = trial.measurement;
  std::string times;
  for (const double time : measurement.times_ms) times += fmt::format("{} ", time);
  database_.transaction([&] {
    database_.run("INSERT INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                  {search, packed(trial.parameters), std::string(name_of(measurement.status)),
                   measurement.message, times, measurement.failed_to_compile ? 1.0 : 0.0,
                   measurement.dropped ? 1.0 : 0.0, measurement.cost.count()});
    if (listing.empty()) return;
    database_.run("INSERT OR IGNORE INTO search_files VALUES (?, ?)", {search, listing});
  });
}

std::vector<std::string> TuningStore::listings_of(const std::string& search) {
  return first_column(database_.run("SELECT listing FROM search_files WHERE search = ?", {search}));
}

std::vector<std::string> TuningStore::relatives_of(const std::string& search, size_t most) {
  return first_column(
      database_.run("SELECT key FROM searches WHERE key != ?1 AND family = (SELECT family FROM "
                    "searches WHERE key = ?1) ORDER BY rowid DESC LIMIT ?2",
                    {search, static_cast<double>(most)}));
}

std::optional<TuningStore::Winner> TuningStore::winner_for(const std::string& problem) {
  const auto rows =
      database_.run("SELECT build, parameters FROM winners WHERE problem = ?", {problem});
  if (rows.empty()) return std::nullopt;
  return Winner{rows[0][0], unpacked(rows[0][1])};
}

void TuningStore::set_winner(const std::string& problem, const Winner& winner) {
  database_.run("INSERT OR REPLACE INTO winners VALUES (?, ?, ?)",
                {problem, winner.build, packed(winner.parameters)});
}

}  // namespace opgauge
