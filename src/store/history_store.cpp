#include "store/history_store.h"

#include <map>

#include "base/text.h"

namespace opgauge {
namespace {

constexpr const char* kFileName = "history.sqlite";

const std::vector<std::string> kTables{
    R"(CREATE TABLE runs (id INTEGER PRIMARY KEY AUTOINCREMENT, date TEXT, command TEXT,
       machine TEXT, commit_id TEXT, operators TEXT, answer TEXT, document TEXT))",
    R"(CREATE TABLE points (run INTEGER, op TEXT, shape TEXT, dtype TEXT, pass TEXT, impl TEXT,
       settings TEXT, status TEXT, time_ms REAL, p25_ms REAL, p75_ms REAL))",
    "CREATE INDEX points_by_operator ON points (op, run)"};

const std::string kMatches =
    "op = ?1 AND ?2 IN ('', shape) AND ?3 IN ('', dtype) AND ?4 IN ('', impl)";

int64_t integer(const std::string& text) { return parse_integer(text).value_or(0); }

}  // namespace

HistoryStore::HistoryStore(const std::filesystem::path& folder)
    : database_(folder / kFileName, kTables) {}

bool HistoryStore::exists_in(const std::filesystem::path& folder) {
  std::error_code error;
  return std::filesystem::exists(folder / kFileName, error);
}

int64_t HistoryStore::add(const PastRun& run, const std::string& document,
                          const std::vector<Entry>& entries) {
  std::string id;
  database_.transaction([&] {
    database_.run(
        "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
        {run.date, run.command, run.machine, run.commit, run.operators, run.answer, document});
    id = database_.run("SELECT last_insert_rowid()")[0][0];
    for (const auto& [key, point] : entries) {
      database_.run("INSERT INTO points VALUES (?, ?, ?, ?, ?, ?, ?, ?, nullif(?, -1), ?, ?)",
                    {id, key.op, key.shape, key.dtype, key.pass, key.impl, key.settings,
                     point.status, point.time_ms.value_or(-1), point.p25_ms, point.p75_ms});
    }
  });
  return integer(id);
}

History HistoryStore::find(const HistoryRequest& request) {
  History history{request.op};
  std::vector<Database::Value> values{request.op, request.shape, request.dtype, request.impl,
                                      std::to_string(request.most_runs)};
  for (const Database::Row& row : database_.run("SELECT id, date, command, machine, commit_id, "
                                                "operators, answer FROM runs WHERE ?1 = '' "
                                                "OR id IN (SELECT run FROM points WHERE " +
                                                    kMatches + ") ORDER BY id DESC LIMIT ?5",
                                                values)) {
    history.runs.push_back({integer(row[0]), row[1], row[2], row[3], row[4], row[5], row[6]});
  }
  if (request.op.empty() || history.runs.empty()) return history;
  values.back() = static_cast<double>(history.runs.back().id);
  values.emplace_back(static_cast<double>(history.runs.front().id));
  std::map<SeriesKey, std::vector<HistoryPoint>> series;
  for (const Database::Row& row : database_.run(
           "SELECT op, shape, dtype, pass, impl, machine, settings, run, date, commit_id, status, "
           "time_ms, p25_ms, p75_ms FROM points JOIN runs ON id = run WHERE " +
               kMatches + " AND run BETWEEN ?5 AND ?6 ORDER BY run",
           values)) {
    series[{row[0], row[1], row[2], row[3], row[4], row[5], row[6]}].push_back(
        {integer(row[7]), row[8], row[9], row[10], parse_number(row[11]),
         parse_number(row[12]).value_or(0), parse_number(row[13]).value_or(0)});
  }
  for (auto& [key, points] : series) history.series.push_back({key, std::move(points)});
  return history;
}

std::optional<std::string> HistoryStore::document_of(int64_t run) {
  auto rows = database_.run("SELECT document FROM runs WHERE id = ?", {std::to_string(run)});
  return rows.empty() ? std::nullopt : std::optional(std::move(rows[0][0]));
}

std::vector<std::string> HistoryStore::latest_cases(int64_t most) {
  std::vector<std::string> titles;
  for (const Database::Row& row :
       database_.run("SELECT op, shape, dtype FROM points GROUP BY op, shape, dtype "
                     "ORDER BY max(run) DESC LIMIT ?",
                     {std::to_string(most)})) {
    titles.push_back(join(row, " "));
  }
  return titles;
}

}  // namespace opgauge
