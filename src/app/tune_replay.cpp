#include <algorithm>

#include "app/tune_session.h"

namespace opgauge {
namespace {

/// The strategy has no way to the recording but through this.
class Replay : public tune::Subject {
 public:
  explicit Replay(const tune::Recording& recording) : recording_(recording) {}

  Measurement measure(const tune::Point& point) override {
    const tune::Recording::Outcome& outcome = recording_.outcome_of(point);
    if (outcome.status == Status::kOk) return {.times_ms = {outcome.time_ms}};
    return {.status = outcome.status, .failed_to_compile = outcome.failed_to_compile};
  }

 private:
  const tune::Recording& recording_;
};

std::optional<double> optimum_of(const tune::Recording& recording) {
  std::optional<double> least;
  for (const tune::Recording::Outcome& outcome : recording.outcomes()) {
    if (outcome.status != Status::kOk) continue;
    least = std::min(least.value_or(outcome.time_ms), outcome.time_ms);
  }
  return least;
}

}  // namespace

void tune_replay(TuneSession& session) {
  const TuneRequest& request = session.request();
  std::vector<tune::Recording> recordings = tune::read_recordings(request.replay);
  session.expect_runs(recordings.size());
  for (tune::Recording& recording : recordings) {
    if (const auto& file = session.space_file()) recording.restrict_to(file->space);
    const tune::Space space = tune::Space::of_points(recording.axes(), recording.points());
    TuneRun& run = session.add_run(space, recording.kernel, request.replay, {});
    if (!recording.size.empty()) run.sizes = {{recording.size}};
    run.warnings = recording.warnings;
    run.optimum_ms = optimum_of(recording);
    Replay subject(recording);
    if (!request.problem.dry_run) session.replay(space, subject);
  }
}

}  // namespace opgauge
