#pragma once

#include <functional>

#include "model/tune_request.h"
#include "tune/strategy.h"
#include "tune/subject.h"

namespace opgauge::tune {

struct SearchPlan {
  const StrategyKind& strategy;
  uint64_t seed = 0;
  int64_t most_trials = 0;
  std::optional<Seconds> most_time;  ///< Resumed trials count with what they took.

  std::vector<std::pair<Point, Measurement>> resumed;
  std::optional<Point> first;    ///< The default.
  std::vector<Point> suggested;  ///< By earlier results, best first.

  /// Whether a point is this search's to try. The default always is.
  std::function<bool(const Point&)> owns = [](const Point&) { return true; };

  /// Called if more trials are to follow resumed ones.
  std::function<void()> on_resume = [] {};

  /// Called as each trial ends, with how much of the budget, from 0 to 1, is used.
  std::function<void(const Point&, const Measurement&, double)> on_trial =
      [](const Point&, const Measurement&, double) {};
};

/// The trials that a budget allows in a space. Throws InputError for a search without end.
int64_t trials_allowed(const Budget& budget, const StrategyKind& strategy, const Space& space);

/// Narrows a plan to a shard's part of the space, and of what is left of the budget until the end
/// of that round. Each shard tries the default, against which its other trials are timed.
void share_out(Shard shard, Shard round, const Space& space, SearchPlan& plan);

/// Fills in the run's trials, the fastest as its best, and why it stopped, also on Ctrl-C.
void search(const Space& space, Subject& subject, const SearchPlan& plan, TuneRun& run);

/// A run that has only the facts of the space.
TuneRun run_in(const Space& space);

}  // namespace opgauge::tune
