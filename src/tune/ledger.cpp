#include "tune/ledger.h"

#include <algorithm>
#include <cmath>

namespace opgauge::tune {

const std::vector<size_t>& Ledger::ranking() {
  const auto time_of = [&](size_t i) { return observations_[i].time.value_or(HUGE_VAL); };
  for (size_t i = ranking_.size(); i < observations_.size(); ++i) {
    ranking_.insert(std::ranges::upper_bound(ranking_, time_of(i), {}, time_of), i);
  }
  return ranking_;
}

void Ledger::record(const Point& point, std::optional<double> time) {
  take(point);
  observations_.push_back({point, time});
}

void Ledger::keep_open(std::vector<Point>& points) const {
  std::unordered_set<Point> seen(2 * points.size());
  std::erase_if(points, [&](const Point& point) {
    return taken_.contains(point) || !seen.insert(point).second;
  });
  space_.keep_valid(points);
}

/// Fisher and Yates's shuffle, which keeps only the places that it has touched.
uint64_t Ledger::next_of_shuffle() {
  const auto at = [&](uint64_t place) {
    const auto swapped = swaps_.find(place);
    return swapped != swaps_.end() ? swapped->second : place;
  };
  const auto size = static_cast<uint64_t>(space_.size());
  const uint64_t place = shuffled_ + random_.next() % (size - shuffled_);
  const uint64_t index = at(place);
  swaps_[place] = at(shuffled_++);
  return index;
}

std::optional<Point> Ledger::random_open_point() {
  constexpr double kMostShuffled = 0x1p50;
  if (space_.is_counted() && space_.size() <= kMostShuffled) {
    while (static_cast<double>(shuffled_) < space_.size()) {
      Point point = space_.at(next_of_shuffle());
      if (!taken_.contains(point)) return point;
    }
    return std::nullopt;
  }
  constexpr int kAttempts = 16;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    for (Point& point : space_.sample(64, random_)) {
      if (!taken_.contains(point)) return std::move(point);
    }
  }
  return std::nullopt;
}

void Ledger::mutate(Point& point, size_t axis) {
  const auto count = static_cast<int64_t>(space_.axes().choices(axis));
  if (count == 1) return;
  const int64_t now = point[axis];
  int64_t next = (now + random_.between(1, count - 1)) % count;
  if (random_.below(2) == 0) {
    // Every scale of step is as likely.
    const auto step = static_cast<int64_t>(
        std::pow(std::max(1.0, static_cast<double>(count) / 4), random_.fraction()));
    const int64_t near = random_.below(2) == 0 ? now - step : now + step;
    if (near >= 0 && near < count) next = near;
  }
  point[axis] = static_cast<char16_t>(next);
}

}  // namespace opgauge::tune
