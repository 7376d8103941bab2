#pragma once

#include <cmath>
#include <memory>

#include "measure/arena.h"

namespace opgauge {

/// Checks and times many contenders for one case, one at a time and briefly. Each is paired with a
/// pacer, an earlier contender whose worker stays, so that a machine that drifts favours none.
class Screening {
 public:
  struct Outcome {
    std::optional<Fault> fault;
    Seconds time{0};
    bool dropped = false;  ///< It lost clearly, and its time is rough.
  };

  /// All must outlast it. `siblings` screenings share the device's memory.
  Screening(Device& device, const Exam& exam, const RaceSettings& settings, size_t siblings);

  /// Only checks it. These throw Interrupted and ReferenceFailure.
  std::optional<Fault> check(const Contender& contender);

  /// If `is_impatient`, a call that takes far longer than the best counts as a hang.
  Outcome screen(const Contender& contender, bool is_impatient);

  /// Goes on from an earlier run, with its first pacer and its best contender.
  void resume(const Contender& first, Seconds first_time, const Contender& best, Seconds best_time);

 private:
  struct Runner {
    Runner(Contender given, Track& track) : contender(std::move(given)), lane(contender, track) {}

    Contender contender;
    Lane lane;
    double seconds = 0;
  };

  std::unique_ptr<Runner> start(const Contender& contender);
  void warm_up(Lane& lane, Seconds least);
  bool time(Runner& runner, size_t least_rounds);
  double run_round(Lane& lane, bool pacer_first);
  void consider_as_pacer(std::unique_ptr<Runner> runner);

  Device& device_;
  const Exam& exam_;
  const RaceSettings& settings_;
  Random random_;
  Arena arena_;
  std::unique_ptr<Runner> pacer_;
  double best_ = HUGE_VAL;
};

}  // namespace opgauge
