#pragma once

#include "model/compare_request.h"

namespace opgauge {

/// What of a profile a run takes on, and what the whole of it stands to gain.
struct Projection {
  struct Winner {
    std::string impl;
    std::string what;  ///< As --impl takes it.
    Settings parameters;
    std::string baseline;

    /// Over the baseline, and its interval. All are 1 unless it is shown to be faster.
    double speedup = 1;
    double low = 1;
    double high = 1;
    Seconds baseline_time{0};  ///< For one call, here.
  };

  /// The calls that one case stands for.
  struct Row {
    std::string name;  ///< Of the operator that takes most of their time, in the profile's words.
    std::string op;
    std::string shape;
    std::string dtype;
    Pass pass = Pass::kForward;
    int64_t calls = 0;
    Seconds time{0};
    std::string assumption;  ///< What the profile left open.
    std::string obstacle;    ///< Why it could not be run after all.
    std::optional<Winner> winner;

    bool is_replay() const { return is_replayed(op); }
    std::string title() const;
    Seconds saving_at(double speedup) const { return time * (1 - 1 / speedup); }
    Seconds saving() const { return saving_at(winner ? winner->speedup : 1); }
  };

  struct Uncovered {
    std::string name;
    std::string reason;
    int64_t calls = 0;
    Seconds time{0};
  };

  std::string path;
  std::string vendor;
  std::string chip;                  ///< Empty if the profile names none.
  Seconds total{0};                  ///< All its compute.
  std::vector<Row> rows;             ///< The heaviest first.
  std::vector<Uncovered> uncovered;  ///< Likewise.
  bool is_plan = false;              ///< Nothing is measured.

  /// Of a plan, the time of the rows that can run; otherwise of those that were timed.
  Seconds covered() const;

  /// With each winner's speed-up, or one end of its interval.
  Seconds saving(double Winner::* speedup = &Winner::speedup) const;

  double share_of(Seconds time) const { return total.count() > 0 ? time / total : 0; }

  /// Counts the calls among the uncovered ones. `sort_uncovered` then joins like entries.
  void leave_out(const Row& row, std::string reason);
  void sort_uncovered();

  /// Null if it has none for that case. A replay's shape holds its types.
  Row* row_for(std::string_view op, std::string_view shape, std::string_view dtype, Pass pass);
};

}  // namespace opgauge
