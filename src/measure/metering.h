#pragma once

#include <span>

#include "device/meter.h"
#include "measure/lane.h"

namespace opgauge {

struct Metering {
  std::vector<Gauge> gauges;
  Meter meter = [] { return MeterSample::absent("this device has no meter"); };
  ClockMeter clocks;  ///< Of an accelerator, where it has one.

  /// Vendors' counters are averages over as much as a second.
  Seconds duration{1};
};

/// The readings of a lane that is ok; none if it now faults. Most need a pass of their own, in
/// which the lane runs alone: the race's batches are far too short for any counter.
std::vector<Reading> take_readings(const Metering& metering, Lane& lane, const CaseResult& result,
                                   const Timing& timing, int threads);

}  // namespace opgauge
