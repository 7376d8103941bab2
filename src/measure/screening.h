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
    std::string note;
  };

  /// All must outlast it. `siblings` screenings share the device's memory.
  Screening(Device& device, const Exam& exam, const RaceSettings& settings, size_t siblings);

  /// Only checks it. These throw Interrupted and ReferenceFailure.
  std::optional<Fault> check(const Contender& contender);

  /// If `is_impatient`, a call that takes far longer than the best counts as a hang.
  Outcome screen(const Contender& contender, bool is_impatient);

  /// Goes on from an earlier run, with its first pacer and its best contender.
  void resume(const Contender& first, Seconds first_time, const Contender& best, Seconds best_time);

  /// In place of `screen`, to judge contenders rather than to search among them: the pacer never
  /// changes, all are checked on the same values, and none is dropped.
  Outcome set_pacer(const Contender& contender);
  Outcome try_out(const Contender& contender);
  bool has_pacer() const { return pacer_ != nullptr; }
  Seconds pacer_time() const { return Seconds(pacer_ ? pacer_->seconds : 0); }

 private:
  struct Runner {
    Runner(Contender given, Track& track) : contender(std::move(given)), lane(contender, track) {}

    Contender contender;
    Lane lane;
    double seconds = 0;
  };

  std::unique_ptr<Runner> start(const Contender& contender);
  std::unique_ptr<Runner> start_with(const Contender& contender, Random& random);
  std::unique_ptr<Runner> examine(const Contender& contender);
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
