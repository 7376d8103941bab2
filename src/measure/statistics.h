#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/compare_result.h"

// Plain numbers in, plain numbers out. docs/measuring.md explains the method.

namespace opgauge {

/// Seconds per call of one implementation: for each generation of workers, one value per round.
using Times = std::vector<std::vector<double>>;

/// The chance that one look's interval misses the true ratio.
inline constexpr double kErrorPerLook = 0.01;

/// The evidence is judged only after 10, 15, 22, 33, ... generations: every look is one more chance
/// to stop on a fluke.
inline constexpr int kFirstLook = 10;
constexpr int next_look(int generations) { return generations * 3 / 2; }

/// Interpolated. `values` must not be empty.
double quantile(std::vector<double> values, double fraction);
double median(std::vector<double> values);

/// Samples far from the median, on either side.
int64_t count_outliers(const std::vector<double>& values);

Verdict verdict_for(double low, double high);

/// From the rounds that both took part in. Nothing if they are too few for an interval that misses
/// with no more than that chance, or too fast to measure.
std::optional<Speedup> paired_speedup(const Times& candidate, const Times& baseline,
                                      double error = kErrorPerLook);

/// Whether a series of warm-up times has stopped falling.
bool is_steady(const std::vector<double>& times);

}  // namespace opgauge
