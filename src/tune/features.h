#pragma once

#include <vector>

#include "tune/axes.h"

namespace opgauge::tune {

/// Describes points by numbers, such that points which perform alike tend to lie close.
class Features {
 public:
  explicit Features(const Axes& axes);

  /// Features of one kind and parameter are a group.
  const std::vector<int>& groups() const { return groups_; }

  /// How much each group is expected to matter, before any data.
  const std::vector<float>& log_weights() const { return log_weights_; }

  /// A row for each point.
  std::vector<float> of(const std::vector<Point>& points) const;

  /// How many of its values are no power of two where they could be. Hardware favours those that
  /// are.
  int odd_values(const Point& point) const;

 private:
  struct Feature {
    size_t axis;
    std::vector<float> by_choice;
  };

  void add_parameter(const Axes& axes, size_t parameter);
  void add_group(const Axes& axes, size_t parameter,
                 const std::vector<std::vector<float>>& by_value, float log_weight);

  std::vector<Feature> features_;
  std::vector<size_t> oddities_;  ///< The features that are 1 for such a value.
  std::vector<int> groups_;
  std::vector<float> log_weights_;
};

}  // namespace opgauge::tune
