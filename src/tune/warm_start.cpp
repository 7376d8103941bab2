#include "tune/warm_start.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

namespace opgauge::tune {
namespace {

constexpr size_t kSuggestions = 8;

/// Of each source, only so many of the fastest count.
constexpr size_t kMostCounted = 2000;

}  // namespace

bool WarmStart::add(std::vector<std::pair<Settings, double>> times) {
  const Axes& axes = space_.axes();
  if (times.empty() || std::ranges::none_of(axes.parameters(), [&](const Parameter& parameter) {
        return times.front().first.contains(parameter.name);
      })) {
    return false;
  }
  std::ranges::sort(times, {}, [](const auto& one) { return std::tie(one.second, one.first); });
  const size_t counted = std::min(kMostCounted, times.size() / 2 + 1);
  const double usual = times[counted - 1].second;
  std::set<Point> seen;
  for (size_t i = 0; i < counted; ++i) {
    const Point point = axes.nearest(times[i].first, Point(axes.size(), 0));
    if (seen.insert(point).second) scores_[point] += std::log(times[i].second / usual);
  }
  return true;
}

bool WarmStart::add(const Recording& recording) {
  std::vector<std::pair<double, size_t>> order;
  for (size_t i = 0; i < recording.points().size(); ++i) {
    const Recording::Outcome& outcome = recording.outcomes()[i];
    if (outcome.status == Status::kOk) order.emplace_back(outcome.time_ms, i);
  }
  std::ranges::sort(order);
  order.resize(std::min(order.size(), 2 * kMostCounted));
  std::vector<std::pair<Settings, double>> times;
  times.reserve(order.size());
  for (const auto& [time, i] : order) {
    times.emplace_back(recording.axes().settings_of(recording.points()[i]), time);
  }
  return add(std::move(times));
}

std::vector<Point> WarmStart::suggestions() const {
  std::vector<Point> points;
  points.reserve(scores_.size());
  for (const auto& [point, score] : scores_) points.push_back(point);
  space_.keep_valid(points);
  std::ranges::sort(points, {},
                    [&](const Point& point) { return std::pair(scores_.at(point), point); });
  points.resize(std::min(points.size(), kSuggestions));
  return points;
}

}  // namespace opgauge::tune
