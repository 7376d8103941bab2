#pragma once

#include "model/history.h"
#include "store/database.h"

namespace opgauge {

/// Every run, for good. Every method throws StoreError.
class HistoryStore {
 public:
  using Entry = std::pair<SeriesKey, HistoryPoint>;

  explicit HistoryStore(const std::filesystem::path& folder);

  static bool exists_in(const std::filesystem::path& folder);

  /// Returns the run's id.
  int64_t add(const PastRun& run, const std::string& document, const std::vector<Entry>& entries);

  History find(const HistoryRequest& request);
  std::optional<std::string> document_of(int64_t run);

  /// The titles of the cases that ran last.
  std::vector<std::string> latest_cases(int64_t most);

 private:
  Database database_;
};

}  // namespace opgauge
