#pragma once

#include <span>

#include "model/tune_result.h"
#include "tune/axes.h"

namespace opgauge::tune {

/// Whatever is being tuned.
class Subject {
 public:
  virtual ~Subject() = default;

  /// The point to try in its place, which may tell better what will run. Nothing for one that would
  /// cost a trial and tell nothing. Asked once of each.
  virtual std::optional<Point> admit(const Point& point) { return point; }

  /// How many points `prepare` can work on at once.
  virtual size_t lookahead() const { return 1; }

  /// Does what need not be timed, for the points that are measured next.
  virtual void prepare(std::span<const Point> /*points*/) {}

  virtual Measurement measure(const Point& point) = 0;
};

/// One that is run, and not looked up: its times are noisy, and its best race again.
class LiveSubject : public Subject {
 public:
  /// Whether it works with no parameters at all, and so has a default of its own.
  virtual bool has_own_default() = 0;

  /// Learns of the trials that an earlier run made.
  virtual void resume(const TuneRun& run) = 0;

  /// The least that an entrant like this adds to a race.
  virtual Seconds racing_cost(const Measurement& measurement) const = 0;

  /// For each size, the ranked results in the entrants' order. Nothing is measured after it.
  virtual std::vector<CaseResult> race(std::span<const Finalist> entrants, Seconds max_time) = 0;
};

}  // namespace opgauge::tune
