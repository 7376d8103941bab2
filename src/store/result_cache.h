#pragma once

#include <map>

#include "base/clock.h"
#include "store/database.h"
#include "store/file_stamps.h"

namespace opgauge {

/// Documents by key, each valid while it is young and the files behind it are unchanged. Make it
/// before those files are first read. Every method throws StoreError.
class ResultCache {
 public:
  struct Entry {
    std::string document;
    Seconds age;
  };

  ResultCache(const std::filesystem::path& folder, Seconds expiration);

  std::optional<Entry> find(const std::string& key);

  /// False if one of the files changed meanwhile.
  bool put(const std::string& key, const std::string& document, const std::set<std::string>& files);

 private:
  bool files_are_unchanged(const std::string& digest);

  FileStamps stamps_;
  Database database_;
  Seconds expiration_;
  std::map<std::string, bool> unchanged_;
};

}  // namespace opgauge
