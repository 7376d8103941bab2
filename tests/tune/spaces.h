#pragma once

#include <string>
#include <utility>
#include <vector>

#include "tune/space.h"
#include "tune/value_list.h"

namespace opgauge::tune {

/// Each parameter's values are a list as Python writes one.
inline Space space_of(const std::vector<std::pair<std::string, std::string>>& parameters,
                      const std::vector<std::string>& restrictions = {}) {
  std::vector<Group> groups;
  groups.reserve(parameters.size());
  for (const auto& [name, list] : parameters)
    groups.push_back(Group::of(name, read_value_list(list)));
  std::vector<Restriction::Source> sources;
  sources.reserve(restrictions.size());
  for (const std::string& text : restrictions) sources.push_back({text});
  return {Axes(groups), sources};
}

inline double value_of(const Space& space, const Point& point, const std::string& name) {
  return std::stod(space.axes().settings_of(point).at(name));
}

}  // namespace opgauge::tune
