#pragma once

#include <cstdint>

#include "profile/profile.h"

namespace opgauge::ascend {

/// Nanoseconds on the host's monotonic clock. msprof keeps them in doubles, and its tables are
/// matched to the last digit only by rounding where it rounds.
using Moment = double;

/// Turns the counts of one folder's records into times. Garbage counts give far times, never an
/// overflow.
struct Clock {
  double hertz = 1e9;
  bool counts_nanoseconds = false;  ///< A host without a counter writes the monotonic clock.
  uint64_t anchor_count = 0;
  double anchor = 0;  ///< The moment of that count.
  Nanos offset = 0;   ///< From a moment to Unix time.

  /// One instant as Unix microseconds and as a moment.
  void set_offset(double unix_micros, double moment);

  Moment device_moment(uint64_t count) const;
  Moment host_moment(uint64_t count) const { return 1000 * host_micros(count); }

  Nanos wall(Moment moment) const;
  Nanos host_wall(uint64_t count) const;

  double micros_of(uint64_t counts) const { return static_cast<double>(counts) / hertz * 1e6; }

 private:
  double host_micros(uint64_t count) const;
};

}  // namespace opgauge::ascend
