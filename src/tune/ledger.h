#pragma once

#include <unordered_map>
#include <unordered_set>

#include "tune/space.h"

namespace opgauge::tune {

struct Observation {
  Point point;
  std::optional<double> time;  ///< Absent if it failed.
};

/// All that a strategy may know: the space, and the times that were asked for.
class Ledger {
 public:
  Ledger(const Space& space, uint64_t seed) : space_(space), random_(seed) {}

  const Space& space() const { return space_; }
  Random& random() { return random_; }
  const std::vector<Observation>& observations() const { return observations_; }

  /// Positions in `observations`, fastest first and failures last.
  const std::vector<size_t>& ranking();

  /// A point is taken from when it is proposed. False if it already was.
  bool take(const Point& point) { return taken_.insert(point).second; }
  bool is_taken(const Point& point) const { return taken_.contains(point); }
  void record(const Point& point, std::optional<double> time);

  /// Drops what is taken, repeated or not valid.
  void keep_open(std::vector<Point>& points) const;

  /// Any that is not taken, with equal chances. Nothing once all are.
  std::optional<Point> random_open_point();

  /// Another choice on one axis: as often a near one as any.
  void mutate(Point& point, size_t axis);

 private:
  uint64_t next_of_shuffle();

  const Space& space_;
  Random random_;
  std::vector<Observation> observations_;
  std::vector<size_t> ranking_;  ///< Brought up to date only when it is asked for.
  std::unordered_set<Point> taken_;
  uint64_t shuffled_ = 0;
  std::unordered_map<uint64_t, uint64_t> swaps_;
};

}  // namespace opgauge::tune
