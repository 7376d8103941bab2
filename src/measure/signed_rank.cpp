#include "measure/signed_rank.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace opgauge {
namespace {

int64_t pair_count(int64_t values) { return values * (values + 1) / 2; }

int64_t averages_up_to(const std::vector<double>& sorted, double limit) {
  int64_t count = 0;
  int64_t last = std::ssize(sorted) - 1;
  for (int64_t first = 0; first <= last; ++first) {
    while (last >= first && sorted[first] + sorted[last] > 2 * limit) --last;
    count += last - first + 1;
  }
  return count;
}

/// The average with `rank` others below it. Bisection, since a long run has too many to list.
double average_at(const std::vector<double>& sorted, int64_t rank) {
  double low = sorted.front();
  double high = sorted.back();
  for (int step = 0; step < 60; ++step) {
    const double middle = std::midpoint(low, high);
    (averages_up_to(sorted, middle) > rank ? high : low) = middle;
  }
  return high;
}

/// The largest rank sum that `count` fair signs stay at or under with no more than that chance; -1
/// if there is none.
int64_t critical_rank_sum(int64_t count, double chance) {
  constexpr int64_t kLargestExact = 100;
  const int64_t sums = pair_count(count);
  if (count > kLargestExact) {
    int64_t critical = -1;
    const double spread = std::sqrt(static_cast<double>(sums * (2 * count + 1)) / 6);
    const auto tail = [&](int64_t sum) {
      return std::erfc(static_cast<double>(sums - 2 * sum - 1) / 2 / spread) / 2;
    };
    for (int64_t step = sums / 2; step > 0; step /= 2) {
      while (tail(critical + step) <= chance) critical += step;
    }
    return critical;
  }
  std::vector<double> chances(sums + 1);
  chances[0] = 1;
  for (int64_t rank = 1; rank <= count; ++rank) {
    for (int64_t sum = pair_count(rank); sum >= 0; --sum) {
      chances[sum] = (chances[sum] + (sum >= rank ? chances[sum - rank] : 0)) / 2;
    }
  }
  std::partial_sum(chances.begin(), chances.end(), chances.begin());
  return std::ranges::upper_bound(chances, chance) - chances.begin() - 1;
}

}  // namespace

double pseudo_median(std::vector<double> values) {
  std::ranges::sort(values);
  const int64_t pairs = pair_count(std::ssize(values));
  return std::midpoint(average_at(values, (pairs - 1) / 2), average_at(values, pairs / 2));
}

std::optional<Interval> signed_rank_interval(std::vector<double> values, double error) {
  const int64_t outside = critical_rank_sum(std::ssize(values), error / 2);
  if (outside < 0) return std::nullopt;
  std::ranges::sort(values);
  return Interval{average_at(values, outside),
                  average_at(values, pair_count(std::ssize(values)) - 1 - outside)};
}

}  // namespace opgauge
