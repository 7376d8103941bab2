#pragma once

#include <optional>
#include <vector>

// Estimates from the averages of all pairs of values. They shrug off outliers as a median does, but
// need a third fewer values for the same precision.

namespace opgauge {

/// The Hodges-Lehmann estimate: the median of those averages. `values` must not be empty.
double pseudo_median(std::vector<double> values);

struct Interval {
  double low;
  double high;
};

/// Wilcoxon's interval. For values from any symmetric distribution, it misses the centre with a
/// chance of at most `error`. Nothing if the values are too few for that.
std::optional<Interval> signed_rank_interval(std::vector<double> values, double error);

}  // namespace opgauge
