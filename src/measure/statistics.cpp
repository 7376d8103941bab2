#include "measure/statistics.h"

#include <algorithm>
#include <cmath>

#include "measure/signed_rank.h"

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

Verdict verdict_for(double low, double high) {
  constexpr double kDifferent = 1.01;
  constexpr double kSame = 1.02;
  if (low > kDifferent) return Verdict::kFaster;
  if (high < 1 / kDifferent) return Verdict::kSlower;
  if (low > 1 / kSame && high < kSame) return Verdict::kSame;
  return Verdict::kUnclear;
}

std::optional<Speedup> paired_speedup(const Times& candidate, const Times& baseline, double error) {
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
    if (!rounds.empty()) log_ratios.push_back(pseudo_median(rounds));
  }
  const auto interval = signed_rank_interval(log_ratios, error);
  if (!interval) return std::nullopt;
  const double low = std::exp(interval->low);
  const double high = std::exp(interval->high);
  return Speedup{std::exp(pseudo_median(log_ratios)), low, high, verdict_for(low, high)};
}

bool is_steady(const std::vector<double>& times) {
  constexpr double kAllowedFall = 0.97;
  const int64_t window = std::ssize(times) / 3;
  if (window == 0) return false;
  const auto recent = times.end() - window;
  return median({recent, times.end()}) >= kAllowedFall * median({recent - window, recent});
}

}  // namespace opgauge
