#pragma once

#include <optional>
#include <string>
#include <vector>

#include "advise/chips.h"
#include "advise/groups.h"
#include "advise/timeline.h"
#include "advise/trust.h"
#include "profile/capture.h"

namespace opgauge {

/// What is worked out about one device before any rule is asked.
struct Study {
  Study(const DevicePart& of, const std::optional<Peaks>& given_peaks);

  const DevicePart& device;
  Trust trust;
  Timeline timeline;  ///< Empty unless `trust.has_timeline`.
  Groups groups;
  std::optional<Peaks> peaks;

  std::vector<Nanos> peer_wait;  ///< By task; empty without communication.
  std::string peer_wait_method;
  std::string straggling;

  /// The time of the tasks that do this work, overlaps not removed.
  Nanos total_of(Work work) const { return totals_[static_cast<size_t>(work)].time(); }

 private:
  std::array<Total, 3> totals_;
};

/// Studies the devices in parallel, then tells waiting for a peer from transferring.
std::vector<Study> study_devices(const Capture& capture, const std::optional<Peaks>& given_peaks);

/// Fills in each study's `peer_wait` and `straggling`.
void find_waits(std::vector<Study>& studies);

/// Those of the capture and of its devices, the gravest first.
std::vector<Caveat> caveats_of(const Capture& capture, const std::vector<Study>& studies);

ProfileSource source_of(const Capture& capture);

}  // namespace opgauge
