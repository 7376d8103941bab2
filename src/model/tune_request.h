#pragma once

#include "model/compare_request.h"

namespace opgauge {

/// The first limit that is reached ends a search.
struct Budget {
  std::optional<int64_t> trials;  ///< Distinct configurations, failed ones included.
  std::optional<double> share;    ///< Of the space.
  std::optional<Seconds> time;    ///< For each size, with its final race.

  bool is_given() const { return trials || share || time; }
};

struct TuneRequest {
  /// The cases, the one implementation, and how to check and time it.
  CompareRequest problem;

  std::vector<std::string> command;  ///< In place of an implementation. It prints a time.
  std::string time_pattern;          ///< Finds that time.
  std::string replay;                ///< In place of measuring: a file of times.

  std::string space;     ///< A file. The native kernels have their own.
  std::string strategy;  ///< Empty: the space's, or else the model.
  Budget budget;
  std::vector<std::string> warm_starts;  ///< Files of earlier results.
  bool one_kernel = false;
  bool fresh = false;  ///< Neither resume nor learn from the store.

  std::string resume;        ///< A result whose trials count as made.
  bool finals_only = false;  ///< Make no more trials than those.
  Shard round;               ///< A shard spends the budget up to the end of this part of it.

  /// A format that holds only one search, if one is wanted.
  std::string single_run_format;
};

}  // namespace opgauge
