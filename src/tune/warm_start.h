#pragma once

#include <map>

#include "tune/recording.h"

namespace opgauge::tune {

/// Results for other sizes or devices, and what they suggest for a space.
class WarmStart {
 public:
  explicit WarmStart(const Space& space) : space_(space) {}

  /// The times of one size on one device. False if they share no parameter with the space.
  bool add(std::vector<std::pair<Settings, double>> times);
  bool add(const Recording& recording);

  /// The valid points that did best over all of them, best first.
  std::vector<Point> suggestions() const;

 private:
  const Space& space_;

  /// Summed over the sources: the logarithm of each point's time over that source's median.
  std::map<Point, double> scores_;
};

}  // namespace opgauge::tune
