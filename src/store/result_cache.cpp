#include "store/result_cache.h"

#include "base/hash.h"
#include "base/text.h"

namespace opgauge {
namespace {

Seconds calendar_time() { return std::chrono::system_clock::now().time_since_epoch(); }

const std::vector<std::string> kTables{
    "CREATE TABLE cached_cases (key TEXT PRIMARY KEY, measured_s REAL NOT NULL, "
    "expires_s REAL NOT NULL, files TEXT NOT NULL, document TEXT NOT NULL)",
    "CREATE INDEX cached_cases_by_expiry ON cached_cases (expires_s)",
    "CREATE INDEX cached_cases_by_files ON cached_cases (files)",
    "CREATE TABLE file_lists (digest TEXT PRIMARY KEY, listing BLOB NOT NULL)"};

}  // namespace

ResultCache::ResultCache(const std::filesystem::path& folder, Seconds expiration)
    : database_(folder / "opgauge.sqlite", kTables), expiration_(expiration) {}

std::optional<ResultCache::Entry> ResultCache::find(const std::string& key) {
  const auto rows =
      database_.run("SELECT ? - measured_s, files, document FROM cached_cases WHERE key = ?",
                    {calendar_time().count(), digest_of(key)});
  if (rows.empty()) return std::nullopt;
  const Seconds age(parse_number(rows[0][0]).value_or(-1));
  if (age < Seconds(0) || age >= expiration_ || !files_are_unchanged(rows[0][1]))
    return std::nullopt;
  return Entry{rows[0][2], age};
}

bool ResultCache::put(const std::string& key, const std::string& document,
                      const std::set<std::string>& files) {
  const std::optional<std::string> listing = stamps_.listing_of(files);
  if (!listing) return false;
  // The cases of a run share one list, which may name thousands of files.
  const std::string digest = digest_of(*listing);
  const Seconds now = calendar_time();
  database_.transaction([&] {
    database_.run("DELETE FROM cached_cases WHERE expires_s < ?", {now.count()});
    database_.run("INSERT OR IGNORE INTO file_lists VALUES (?, ?)", {digest, *listing});
    database_.run("INSERT OR REPLACE INTO cached_cases VALUES (?, ?, ?, ?, ?)",
                  {digest_of(key), now.count(), (now + expiration_).count(), digest, document});
    database_.run("DELETE FROM file_lists WHERE digest NOT IN (SELECT files FROM cached_cases)");
  });
  return true;
}

bool ResultCache::files_are_unchanged(const std::string& digest) {
  const auto [known, is_new] = unchanged_.try_emplace(digest);
  if (is_new) {
    const auto rows = database_.run("SELECT listing FROM file_lists WHERE digest = ?", {digest});
    known->second = !rows.empty() && stamps_.still_holds(rows[0][0]);
  }
  return known->second;
}

}  // namespace opgauge
