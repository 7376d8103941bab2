#pragma once

#include "tune/subject.h"

namespace opgauge::tune {

struct FinalsPlan {
  std::optional<Finalist> default_entrant;
  std::optional<Settings> stored_winner;
  Seconds max_time{0};                  ///< For a race that stays unclear.
  std::optional<Seconds> time_allowed;  ///< Fewer race if it is short.
};

/// Races the run's fastest trials and the default again, and names the best: the leader if it is
/// shown to beat the default, and otherwise the default.
void hold_finals(LiveSubject& subject, const FinalsPlan& plan, TuneRun& run);

}  // namespace opgauge::tune
