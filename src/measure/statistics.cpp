#include "measure/statistics.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace opgauge {

double quantile(std::vector<double> values, double fraction) {
  std::ranges::sort(values);
  const double position = fraction * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(position);
  const size_t above = std::min(below + 1, values.size() - 1);
  return std::lerp(values[below], values[above], position - static_cast<double>(below));
}

double median(std::vector<double> values) { return quantile(std::move(values), 0.5); }

int64_t count_outliers(const std::vector<double>& values) {
  // A modified z-score above 3.5. The floor keeps a series of equal values from flagging a hair.
  constexpr double kDeviations = 3.5 / 0.6745;
  constexpr double kLeastDistance = 0.05;
  const double centre = median(values);
  std::vector<double> distances;
  distances.reserve(values.size());
  for (const double value : values) distances.push_back(std::abs(value - centre));
  const double limit = std::max(kDeviations * median(distances), kLeastDistance * centre);
  return std::ranges::count_if(distances, [&](double distance) { return distance > limit; });
}

std::optional<int64_t> values_to_trim(int64_t count, double error) {
  // The binomial tail, through logarithms: 2^-count underflows in long runs.
  std::optional<int64_t> trim;
  double log_chance = -static_cast<double>(count) * std::numbers::ln2;
  double tail = 0;
  for (int64_t below = 0; below < count; ++below) {
    tail += std::exp(log_chance);
    if (2 * tail > error) break;
    trim = below;
    log_chance += std::log(static_cast<double>(count - below) / static_cast<double>(below + 1));
  }
  return trim;
}

Verdict verdict_for(double low, double high) {
  constexpr double kDifferent = 1.01;
  constexpr double kSame = 1.02;
  if (low > kDifferent) return Verdict::kFaster;
  if (high < 1 / kDifferent) return Verdict::kSlower;
  if (low > 1 / kSame && high < kSame) return Verdict::kSame;
  return Verdict::kUnclear;
}

std::optional<Speedup> paired_speedup(const Times& candidate, const Times& baseline) {
  // One value per generation, since the rounds of one process share that process's bias.
  std::vector<double> log_ratios;
  for (size_t generation = 0; generation < std::min(candidate.size(), baseline.size());
       ++generation) {
    const std::vector<double>& mine = candidate[generation];
    const std::vector<double>& theirs = baseline[generation];
    std::vector<double> rounds;
    for (size_t round = 0; round < std::min(mine.size(), theirs.size()); ++round) {
      if (mine[round] > 0 && theirs[round] > 0) {
        rounds.push_back(std::log(theirs[round] / mine[round]));
      }
    }
    if (!rounds.empty()) log_ratios.push_back(median(rounds));
  }
  const auto trim = values_to_trim(std::ssize(log_ratios), kErrorPerLook);
  if (!trim) return std::nullopt;
  std::ranges::sort(log_ratios);
  const double low = std::exp(log_ratios[*trim]);
  const double high = std::exp(log_ratios[log_ratios.size() - 1 - *trim]);
  return Speedup{std::exp(median(log_ratios)), low, high, verdict_for(low, high)};
}

bool is_steady(const std::vector<double>& times) {
  constexpr double kAllowedFall = 0.97;
  const int64_t window = std::ssize(times) / 3;
  if (window == 0) return false;
  const auto recent = times.end() - window;
  return median({recent, times.end()}) >= kAllowedFall * median({recent - window, recent});
}

}  // namespace opgauge
