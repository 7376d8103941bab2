#pragma once

#include <vector>

#include "tune/cluster.h"

namespace opgauge::tune {

/// The configurations to choose from. Clusters of axes are independent, so a space is counted and
/// sampled evenly, however large it is, as long as each cluster can be listed.
class Space {
 public:
  /// Throws InputError, also if nothing is valid.
  Space(Axes axes, const std::vector<Restriction::Source>& restrictions);

  /// Just these points, which are sorted and distinct.
  static Space of_points(Axes axes, const std::vector<Point>& points);

  const Axes& axes() const { return axes_; }

  bool is_counted() const;

  /// An estimate, unless it is counted.
  double size() const;

  /// Only if it is counted.
  Point at(uint64_t index) const;

  /// Each parameter's first value, or if that is not valid, some point that is.
  std::optional<Point> first() const;

  /// Valid points at random, with repeats. Where they are very rare, perhaps fewer than `count`.
  std::vector<Point> sample(size_t count, Random& random) const;

  void keep_valid(std::vector<Point>& points) const;
  bool contains(const Point& point) const;

  /// The valid point with just these values.
  std::optional<Point> find(const Settings& settings) const;

 private:
  explicit Space(Axes axes) : axes_(std::move(axes)) {}

  Axes axes_;
  std::vector<Cluster> clusters_;
};

}  // namespace opgauge::tune
