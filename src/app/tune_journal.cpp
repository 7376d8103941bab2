#include "app/tune_journal.h"

#include <algorithm>
#include <utility>

#include "app/compile.h"
#include "base/hash.h"

namespace opgauge {

void TuneJournal::note_files(const std::vector<std::string>& files) {
  const std::scoped_lock lock(mutex_);
  for (const std::string& file : files) {
    if (!noted_.insert(file).second || is_compiled_plugin(file)) continue;
    // What was written during the run, as by a just-in-time compiler, is no source.
    unsaved_listing_ += stamps_.listing_of({file}).value_or("");
  }
}

std::vector<std::pair<tune::Point, Measurement>> TuneJournal::open(
    const std::filesystem::path& folder, const std::string& search, const std::string& family,
    const tune::Space& space, bool fresh) {
  search_ = digest_of(search);
  // Each size's search depends on all that the earlier ones have loaded.
  unsaved_listing_.insert(0, std::exchange(saved_listing_, ""));
  std::vector<std::pair<tune::Point, Measurement>> resumed;
  store_.open(folder);
  store_.use([&](TuningStore& store) {
    store.open_search(search_, digest_of(family));
    std::vector<StoredTrial> trials = store.trials_of(search_);
    const auto worked = [](const StoredTrial& one) {
      return one.measurement.time_ms().has_value();
    };
    const auto holds = [&](const std::string& listing) { return stamps_.still_holds(listing); };
    if (fresh || std::ranges::none_of(trials, worked) ||
        !std::ranges::all_of(store.listings_of(search_), holds)) {
      if (!trials.empty()) store.clear_search(search_);
      return;
    }
    for (StoredTrial& trial : trials) {
      if (auto point = space.find(trial.parameters)) {
        resumed.emplace_back(std::move(*point), std::move(trial.measurement));
      }
    }
  });
  return resumed;
}

void TuneJournal::add_relatives(tune::WarmStart& warm_start) {
  constexpr size_t kMostRelatives = 8;
  store_.use([&](TuningStore& store) {
    for (const std::string& relative : store.relatives_of(search_, kMostRelatives)) {
      std::vector<std::pair<Settings, double>> times;
      for (StoredTrial& trial : store.trials_of(relative)) {
        if (const auto time = trial.measurement.time_ms()) {
          times.emplace_back(std::move(trial.parameters), *time);
        }
      }
      warm_start.add(std::move(times));
    }
  });
}

void TuneJournal::add(const Settings& parameters, const Measurement& measurement) {
  store_.use([&](TuningStore& store) {
    store.add_trial(search_, {parameters, measurement}, unsaved_listing_);
  });
  saved_listing_ += std::exchange(unsaved_listing_, "");
}

}  // namespace opgauge
