#include "tune/space.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"

namespace opgauge::tune {

Space::Space(Axes axes, const std::vector<Restriction::Source>& restrictions)
    : axes_(std::move(axes)) {
  constexpr size_t kMostRestrictions = 1000;
  if (restrictions.size() > kMostRestrictions) {
    throw InputError(fmt::format("there are more than {} restrictions", kMostRestrictions));
  }
  std::vector<size_t> cluster_of(axes_.size());
  std::iota(cluster_of.begin(), cluster_of.end(), 0);
  std::vector<Restriction> all;
  for (const Restriction::Source& source : restrictions) {
    const std::vector<size_t>& tied = all.emplace_back(source, axes_).axes();
    for (const size_t axis : tied) {
      const auto [kept, merged] = std::minmax({cluster_of[tied.front()], cluster_of[axis]});
      std::ranges::replace(cluster_of, merged, kept);
    }
  }
  for (size_t cluster = 0; cluster < axes_.size(); ++cluster) {
    std::vector<size_t> members;
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      if (cluster_of[axis] == cluster) members.push_back(axis);
    }
    if (members.empty()) continue;
    std::vector<Restriction> own;
    std::ranges::copy_if(all, std::back_inserter(own), [&](const Restriction& restriction) {
      return cluster_of[restriction.axes().front()] == cluster;
    });
    clusters_.emplace_back(axes_, members, std::move(own));
  }
}

Space Space::of_points(Axes axes, const std::vector<Point>& points) {
  Space space(std::move(axes));
  space.clusters_.emplace_back(space.axes_, points);
  return space;
}

bool Space::is_counted() const { return std::ranges::all_of(clusters_, &Cluster::is_listed); }

double Space::size() const {
  double product = 1;
  for (const Cluster& cluster : clusters_) product *= cluster.size();
  return product;
}

Point Space::at(uint64_t index) const {
  Point point(axes_.size(), 0);
  for (size_t i = clusters_.size(); i-- > 0;) {
    const auto rows = static_cast<uint64_t>(clusters_[i].size());
    clusters_[i].write_row(index % rows, point);
    index /= rows;
  }
  return point;
}

std::optional<Point> Space::first() const {
  if (is_counted()) return at(0);
  Point zeros(axes_.size(), 0);
  if (contains(zeros)) return zeros;
  Random random(0);
  const std::vector<Point> points = sample(1, random);
  return points.empty() ? std::nullopt : std::optional(points.front());
}

std::vector<Point> Space::sample(size_t count, Random& random) const {
  std::vector<Point> points(count, Point(axes_.size(), 0));
  for (const Cluster& cluster : clusters_) {
    if (!cluster.write_random(points, random)) return {};
  }
  return points;
}

void Space::keep_valid(std::vector<Point>& points) const {
  for (const Cluster& cluster : clusters_) cluster.keep_valid(points);
}

bool Space::contains(const Point& point) const {
  std::vector<Point> points{point};
  keep_valid(points);
  return !points.empty();
}

std::optional<Point> Space::find(const Settings& settings) const {
  std::optional<Point> point = axes_.find(settings);
  if (point && !contains(*point)) point.reset();
  return point;
}

}  // namespace opgauge::tune
