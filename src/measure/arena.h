#pragma once

#include <memory>
#include <span>

#include "measure/lane.h"
#include "measure/oracle.h"
#include "measure/race.h"

namespace opgauge {

/// A case made ready to be run: its tensors, its judge, and the track that lanes share.
class Arena {
 public:
  /// The judge may keep `spare_bytes` of reference values. Throws ReferenceFailure.
  Arena(Device& device, const Exam& exam, const RaceSettings& settings, uint64_t judge_seed,
        int64_t spare_bytes);

  Workspace& workspace() { return workspace_; }
  Judge& judge() { return judge_; }
  Track& track() { return track_; }

  /// After their first call: checks the lanes on other values, the exam's trials among them.
  void audit(std::span<Lane> lanes, const Batch& call, Random& random);

  /// The clock rate of what runs the kernels, over its nominal one, where that is known.
  std::optional<double> clock_share() const;

  /// Tells the exam what the reference has loaded.
  void report_files();

 private:
  Judge& appoint_judge(const RaceSettings& settings, uint64_t seed, int64_t spare_bytes);

  const Exam& exam_;
  Workspace workspace_;
  Prepare problem_;
  std::unique_ptr<Oracle> oracle_;
  std::unique_ptr<Judge> own_judge_;
  Judge& judge_;
  Checker checker_;
  Track track_;
};

/// Where the coordinator stays while it times. On the workers' first CPU it takes turns with them,
/// and never runs beside one.
std::vector<int> coordinator_cpus(const RaceSettings& settings);

}  // namespace opgauge
