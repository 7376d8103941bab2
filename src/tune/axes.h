#pragma once

#include <string>
#include <vector>

#include "base/settings.h"
#include "model/parameter.h"

namespace opgauge::tune {

/// The choice on each axis. As a string, it can be hashed and compared.
using Point = std::u16string;

inline constexpr size_t kMostChoices = 65535;
inline constexpr size_t kMostParameters = 256;

/// Parameters that change together, with a row of values for each choice. Most are alone.
struct Group {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> rows;

  static Group of(std::string name, const std::vector<std::string>& values);
};

/// The parameters of a space, with an axis for each group, before any restriction.
class Axes {
 public:
  /// Drops repeated rows. Throws InputError for a repeated name, and past the limits.
  explicit Axes(const std::vector<Group>& groups);

  size_t size() const { return choices_.size(); }
  size_t choices(size_t axis) const { return choices_[axis]; }
  double combinations() const;

  const std::vector<Parameter>& parameters() const { return parameters_; }
  size_t axis_of(size_t parameter) const { return places_[parameter].axis; }
  uint16_t value_at(size_t parameter, size_t choice) const {
    return places_[parameter].values[choice];
  }

  Configuration configuration_of(const Point& point) const;
  Settings settings_of(const Point& point) const;

  /// The point with just these values. Other names are ignored, and an axis with one choice needs
  /// none.
  std::optional<Point> find(const Settings& settings) const;

  /// On each axis the choice most like these values, or else that of `fallback`.
  Point nearest(const Settings& settings, Point fallback) const;

 private:
  struct Place {
    size_t axis;
    std::vector<uint16_t> values;  ///< By choice.
  };

  void add(const Group& group);

  /// How unlike the settings each choice is. Empty if they name none of its parameters.
  std::vector<double> distances(size_t axis, const Settings& settings) const;

  std::vector<Parameter> parameters_;
  std::vector<Place> places_;
  std::vector<size_t> choices_;
};

}  // namespace opgauge::tune
