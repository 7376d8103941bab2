#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "report/grid.h"

namespace opgauge {

/// What to draw, and not how: web/charts.js and python/opgauge/render/charts.py each do that.
struct Chart {
  /// The first three have rows, along x alone. The others have series.
  enum class Kind : uint8_t { kBar, kStack, kDots, kLine, kScatter };
  enum class Unit : uint8_t { kNumber, kSeconds, kRatio, kShare };
  enum class Mark : uint8_t { kPoints, kLine, kSteps, kGuide };
  using Range = std::optional<std::array<double, 2>>;

  struct Axis {
    std::string title;
    Unit unit = Unit::kNumber;  ///< Bars of ratios start at 1.
    bool is_log = false;
    std::vector<std::string> names;  ///< Of the places 0, 1, 2…, if it shows no quantity.
  };

  struct Row {
    std::string label;
    std::vector<double> values;
    std::string text;  ///< Says in words what the style says in colour.
    Style style = Style::kPlain;
    Range range;
    std::string group;
  };

  struct Point {
    double x = 0;
    double y = 0;
    std::string label;
    Range range;
  };

  struct Series {
    std::string name;
    Mark mark = Mark::kPoints;
    std::vector<Point> points;
  };

  Kind kind = Kind::kBar;
  std::string title;
  std::string caption;
  Axis x;
  Axis y;
  std::vector<std::string> parts;  ///< Of a stack.
  std::vector<Row> rows;
  std::vector<Series> series;

  /// The one of that name, which is added if it is new.
  Series& series_called(const std::string& name, Mark mark);

  /// Leaves out what cannot be drawn, and says so in the caption if it was merely too much.
  void trim();

  bool is_empty() const { return rows.empty() && series.empty(); }
};

std::string to_json(const std::vector<Chart>& charts);

}  // namespace opgauge
