#include "tune/axes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/error.h"
#include "base/text.h"

namespace opgauge::tune {
namespace {

/// 0 for the same value, and at most 1.
double distance_between(const std::string& one, const std::string& other) {
  if (one == other) return 0;
  const auto a = number_of(one);
  const auto b = number_of(other);
  if (!a || !b) return 1;
  return *a == *b ? 0 : std::abs(*a - *b) / (std::abs(*a) + std::abs(*b));
}

}  // namespace

Group Group::of(std::string name, const std::vector<std::string>& values) {
  Group group{{std::move(name)}};
  group.rows.reserve(values.size());
  for (const std::string& value : values) group.rows.push_back({value});
  return group;
}

Axes::Axes(const std::vector<Group>& groups) {
  for (const Group& group : groups) add(group);
  if (parameters_.empty()) throw InputError("there are no parameters");
}

void Axes::add(const Group& group) {
  const std::string title = join(group.names, ", ");
  if (group.rows.empty()) throw InputError(title + " has no values");
  if (group.rows.size() > kMostChoices) {
    throw InputError(fmt::format("{} has more than {} values", title, kMostChoices));
  }
  std::set<std::vector<std::string>> seen;
  std::vector<std::vector<std::string>> rows = group.rows;
  std::erase_if(rows, [&](const auto& row) { return !seen.insert(row).second; });
  for (size_t member = 0; member < group.names.size(); ++member) {
    const std::string& name = group.names[member];
    if (std::ranges::count(parameters_, name, &Parameter::name) > 0) {
      throw InputError(fmt::format("the parameter '{}' is given twice", name));
    }
    if (parameters_.size() == kMostParameters) {
      throw InputError(fmt::format("there are more than {} parameters", kMostParameters));
    }
    Parameter& parameter = parameters_.emplace_back(Parameter{name});
    Place& place = places_.emplace_back(Place{choices_.size()});
    std::map<std::string, uint16_t> positions;
    for (const std::vector<std::string>& row : rows) {
      const auto [position, is_new] = positions.try_emplace(row[member], positions.size());
      if (is_new) parameter.values.push_back(row[member]);
      place.values.push_back(position->second);
    }
  }
  choices_.push_back(rows.size());
}

double Axes::combinations() const {
  double product = 1;
  for (const size_t count : choices_) product *= static_cast<double>(count);
  return product;
}

Configuration Axes::configuration_of(const Point& point) const {
  Configuration configuration(places_.size());
  for (size_t i = 0; i < places_.size(); ++i) configuration[i] = value_at(i, point[axis_of(i)]);
  return configuration;
}

Settings Axes::settings_of(const Point& point) const {
  return opgauge::settings_of(parameters_, configuration_of(point));
}

std::vector<double> Axes::distances(size_t axis, const Settings& settings) const {
  std::vector<double> sums;
  for (size_t i = 0; i < parameters_.size(); ++i) {
    const auto given = axis_of(i) == axis ? settings.find(parameters_[i].name) : settings.end();
    if (given == settings.end()) continue;
    sums.resize(choices(axis));
    for (size_t choice = 0; choice < sums.size(); ++choice) {
      sums[choice] += distance_between(parameters_[i].values[value_at(i, choice)], given->second);
    }
  }
  return sums;
}

std::optional<Point> Axes::find(const Settings& settings) const {
  Point point(size(), 0);
  for (size_t axis = 0; axis < size(); ++axis) {
    const std::vector<double> all = distances(axis, settings);
    if (all.empty() && choices(axis) == 1) continue;
    const auto match = std::ranges::find(all, 0);
    if (match == all.end()) return std::nullopt;
    point[axis] = static_cast<char16_t>(match - all.begin());
  }
  return point;
}

Point Axes::nearest(const Settings& settings, Point fallback) const {
  for (size_t axis = 0; axis < size(); ++axis) {
    const std::vector<double> all = distances(axis, settings);
    if (all.empty()) continue;
    fallback[axis] = static_cast<char16_t>(std::ranges::min_element(all) - all.begin());
  }
  return fallback;
}

}  // namespace opgauge::tune
