#pragma once

#include <mutex>
#include <set>

#include "app/dispensable.h"
#include "store/file_stamps.h"
#include "store/tuning_store.h"
#include "tune/search.h"
#include "tune/warm_start.h"

namespace opgauge {

/// Keeps a search's trials as they end, with the files that they depend on. If the store fails, it
/// warns and does nothing from then on. Make it before those files are first read.
class TuneJournal {
 public:
  explicit TuneJournal(Log log) : store_(std::move(log), "this search cannot be resumed") {}

  /// For any thread.
  void note_files(const std::vector<std::string>& files);

  const std::set<std::string>& files() const { return noted_; }

  /// The trials to resume from. There are none if `fresh`, if a file has changed since, or if none
  /// of them worked, whose cause may have been mended.
  std::vector<std::pair<tune::Point, Measurement>> open(const std::filesystem::path& folder,
                                                        const std::string& search,
                                                        const std::string& family,
                                                        const tune::Space& space, bool fresh);

  /// Adds the family's other searches.
  void add_relatives(tune::WarmStart& warm_start);

  void add(const Settings& parameters, const Measurement& measurement);

 private:
  Dispensable<TuningStore> store_;
  std::string search_;
  std::mutex mutex_;
  FileStamps stamps_;
  std::set<std::string> noted_;
  std::string unsaved_listing_;
  std::string saved_listing_;
};

}  // namespace opgauge
