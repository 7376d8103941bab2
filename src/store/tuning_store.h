#pragma once

#include "model/tune_result.h"
#include "store/database.h"

namespace opgauge {

struct StoredTrial {
  Settings parameters;
  Measurement measurement;
};

/// The trials of searches, and the winners of the native kernels. Every method throws StoreError.
class TuningStore {
 public:
  explicit TuningStore(const std::filesystem::path& folder);

  /// Changes with the folder's store. Empty if there is none, which a look-up need not create.
  static std::string stamp_in(const std::filesystem::path& folder);

  /// Searches of one `family` can learn from each other. The oldest searches make room.
  void open_search(const std::string& search, const std::string& family);
  void clear_search(const std::string& search);

  /// In the order in which they were added.
  std::vector<StoredTrial> trials_of(const std::string& search);

  /// With a listing of further files that the search depends on, if there are any.
  void add_trial(const std::string& search, const StoredTrial& trial, const std::string& listing);
  std::vector<std::string> listings_of(const std::string& search);

  /// The family's other searches, the latest first.
  std::vector<std::string> relatives_of(const std::string& search, size_t most);

  /// A winner holds only for the `build` of the kernels that it was found with.
  struct Winner {
    std::string build;
    Settings parameters;
  };
  std::optional<Winner> winner_for(const std::string& problem);
  void set_winner(const std::string& problem, const Winner& winner);

 private:
  void remove_contents(const std::string& search);

  Database database_;
};

}  // namespace opgauge
