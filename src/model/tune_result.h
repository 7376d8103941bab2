#pragma once

#include "model/compare_result.h"
#include "model/parameter.h"

namespace opgauge {

/// What became of one configuration.
struct Measurement {
  Status status = Status::kOk;
  std::string message;           ///< Why it is not ok.
  std::vector<double> times_ms;  ///< For each size, if it is ok.
  bool failed_to_compile = false;
  bool dropped = false;  ///< A clear loser, timed only briefly.
  Seconds cost{0};       ///< All the time that it took.

  /// The geometric mean over the sizes.
  std::optional<double> time_ms() const;
};

struct TuneTrial {
  Configuration configuration;
  Measurement measurement;
};

/// An entrant in the final race.
struct Finalist {
  std::string label;
  std::optional<size_t> trial;  ///< Absent for a default outside the space, and an earlier winner.
  Settings parameters;
  Measurement measurement;
  std::optional<Speedup> speedup;  ///< Over the default.
  std::vector<double> speedups;    ///< Its estimate for each size.
  std::optional<double> roofline_percent;
  std::string note;  ///< What the implementation says of how it ran.
  bool ties_with_best = false;
};

inline constexpr const char* kDefaultLabel = "default";
inline constexpr const char* kStoredLabel = "stored winner";

enum class StopReason : uint8_t { kBudget, kTime, kExhausted, kStagnation, kInterrupted, kDryRun };

inline constexpr std::array<std::string_view, 6> kStopReasonNames{
    "budget", "time", "exhausted", "stagnation", "interrupted", "dry-run"};

/// One search: for one size, or with `--one-kernel` for all.
struct TuneRun {
  struct Size {
    std::string shape;
    std::string dtype;
    double flops = 0;
    double bytes = 0;
  };

  std::string op;
  std::string impl;
  std::vector<Size> sizes;

  std::vector<Parameter> parameters;
  double combinations = 0;    ///< Before the restrictions.
  double configurations = 0;  ///< After them.
  bool is_counted = true;     ///< Otherwise that is an estimate.

  std::string strategy;
  std::vector<TuneTrial> trials;
  size_t resumed = 0;      ///< The first trials, which an earlier run made.
  size_t warm_starts = 0;  ///< Trials that earlier results suggested.
  StopReason stop = StopReason::kBudget;
  Seconds search_time{0};  ///< The strategy's own.
  Seconds total_time{0};

  std::vector<Finalist> finalists;   ///< The default first. None in a replay.
  std::optional<size_t> best;        ///< Among the trials.
  std::optional<double> optimum_ms;  ///< The best of all in a replay.
  bool is_stored = false;            ///< `native` will use the best from now on.
  std::vector<std::string> warnings;

  const Finalist* finalist_for(std::optional<size_t> trial) const;
  const Finalist* finalist_called(std::string_view label) const;

  /// From the final race, if there was one. Only if there is a best.
  const Measurement& best_measurement() const;

  std::vector<std::string> labels_tied_with_best() const;

  /// In a replay: the least time in the space over the least that was found.
  std::optional<double> score() const;

  /// In that unit, and in geometric mean over the sizes. Nothing if the work is not known.
  std::optional<double> rate(Metric metric, double time_ms) const;
};

struct TuneResult {
  std::optional<Environment> environment;  ///< Absent if nothing was measured.
  Metric metric = Metric::kLatency;
  uint64_t seed = 0;
  std::vector<TuneRun> runs;
  bool interrupted = false;
  std::vector<std::string> warnings;
  std::optional<std::string> error;  ///< What ended the run, if a reference failed midway.
  std::optional<Projection> projection;
  Spread spread;

  /// Whether a search found nothing that works.
  bool has_fault() const;
};

double geometric_mean(const std::vector<double>& values);

}  // namespace opgauge
