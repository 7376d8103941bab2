#include "tune/features.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace opgauge::tune {
namespace {

using Values = std::vector<float>;

// The logarithms of the prior weights.
constexpr float kOrderWeight = 0.7F;
constexpr float kChoiceWeight = -2;
constexpr float kRoundnessWeight = -1.5F;

/// They suit up to so many parameters. With more, each counts for less.
constexpr float kUsualParameters = 14;

/// Any two values are 1 apart.
std::vector<Values> identities(size_t count) {
  constexpr size_t kMost = 32;
  std::vector<Values> table(std::min(count, kMost), Values(count));
  for (size_t i = 0; i < count; ++i) table[i % kMost][i] = std::sqrt(0.5F);
  return table;
}

/// Scaled to run from 0 to 1. Empty if it is the same for all.
template <typename Measure>
Values spread(const std::vector<double>& numbers, const Measure& measure) {
  Values values(numbers.size());
  std::ranges::transform(numbers, values.begin(),
                         [&](double number) { return static_cast<float>(measure(number)); });
  const auto [low, high] = std::ranges::minmax(values);
  if (low == high) return {};
  for (float& value : values) value = (value - low) / (high - low);
  return values;
}

/// 0 mostly stands for "off", and is as round as any.
bool is_odd(double number) {
  int exponent = 0;
  return number > 2 && std::frexp(number, &exponent) != 0.5;
}

}  // namespace

Features::Features(const Axes& axes) {
  float count = 0;
  for (size_t i = 0; i < axes.parameters().size(); ++i) {
    if (axes.parameters()[i].values.size() == 1) continue;
    add_parameter(axes, i);
    ++count;
  }
  for (float& weight : log_weights_) weight -= std::log(std::max(1.0F, count / kUsualParameters));
}

void Features::add_parameter(const Axes& axes, size_t parameter) {
  const std::vector<std::string>& values = axes.parameters()[parameter].values;
  if (values.size() == 2) return add_group(axes, parameter, {{0, 1}}, kChoiceWeight);
  std::vector<double> numbers;
  for (const std::string& value : values) {
    if (const auto number = number_of(value)) numbers.push_back(*number);
  }
  std::vector<double> sorted = numbers;
  std::ranges::sort(sorted);
  if (numbers.size() < values.size() || sorted.front() == sorted.back()) {
    return add_group(axes, parameter, identities(values.size()), kChoiceWeight);
  }
  const auto rank = [&](double number) {
    return std::ranges::lower_bound(sorted, number) - sorted.begin();
  };
  add_group(axes, parameter, {spread(numbers, rank)}, kOrderWeight);

  const Values oddities = spread(numbers, is_odd);
  if (oddities.empty()) return;
  oddities_.push_back(features_.size());
  add_group(axes, parameter, {oddities}, kRoundnessWeight);
  if (sorted.front() < 1 || sorted.back() <= 8 || sorted.back() > 0x1p53) return;
  const Values alignments = spread(
      numbers, [](double number) { return std::countr_zero(static_cast<uint64_t>(number)); });
  if (!alignments.empty()) add_group(axes, parameter, {alignments}, kRoundnessWeight);
}

void Features::add_group(const Axes& axes, size_t parameter, const std::vector<Values>& by_value,
                         float log_weight) {
  const size_t axis = axes.axis_of(parameter);
  for (const Values& values : by_value) {
    Feature& feature = features_.emplace_back(Feature{axis});
    for (size_t choice = 0; choice < axes.choices(axis); ++choice) {
      feature.by_choice.push_back(values[axes.value_at(parameter, choice)]);
    }
    groups_.push_back(static_cast<int>(log_weights_.size()));
  }
  log_weights_.push_back(log_weight);
}

std::vector<float> Features::of(const std::vector<Point>& points) const {
  std::vector<float> rows;
  rows.reserve(points.size() * features_.size());
  for (const Point& point : points) {
    for (const Feature& feature : features_) rows.push_back(feature.by_choice[point[feature.axis]]);
  }
  return rows;
}

int Features::odd_values(const Point& point) const {
  return static_cast<int>(std::ranges::count_if(
      oddities_, [&](size_t i) { return features_[i].by_choice[point[features_[i].axis]] > 0; }));
}

}  // namespace opgauge::tune
