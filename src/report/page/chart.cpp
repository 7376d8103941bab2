#include "report/page/chart.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "model/json_parts.h"

namespace opgauge {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostRows = 60;
constexpr size_t kMostSeries = 8;
constexpr size_t kMostPoints = 2000;

bool fits(double value, const Chart::Axis& axis) {
  return std::isfinite(value) && (!axis.is_log || value > 0);
}

void trim_range(Chart::Range& range, const Chart::Axis& axis) {
  if (range && !(fits((*range)[0], axis) && fits((*range)[1], axis))) range.reset();
}

Json json_of(const Chart::Axis& axis) {
  constexpr std::array kUnits{"number", "seconds", "ratio", "share"};
  return {{"title", axis.title},
          {"unit", kUnits[static_cast<size_t>(axis.unit)]},
          {"log", axis.is_log},
          {"names", axis.names}};
}

Json json_of(const Chart::Row& row) {
  Json json{{"label", row.label},
            {"group", row.group},
            {"text", row.text},
            {"style", name_of(row.style)},
            {"values", row.values}};
  if (row.range) json["range"] = *row.range;
  return json;
}

Json json_of(const Chart::Series& series) {
  constexpr std::array kMarks{"points", "line", "steps", "guide"};
  Json json{{"name", series.name}, {"mark", kMarks[static_cast<size_t>(series.mark)]}};
  for (const Chart::Point& point : series.points) {
    Json& one =
        json["points"].emplace_back(Json{{"x", point.x}, {"y", point.y}, {"label", point.label}});
    if (point.range) one["range"] = *point.range;
  }
  return json;
}

}  // namespace

Chart::Series& Chart::series_called(const std::string& name, Mark mark) {
  const auto found = std::ranges::find(series, name, &Series::name);
  return found != series.end() ? *found : series.emplace_back(Series{name, mark});
}

void Chart::trim() {
  std::erase_if(rows, [&](const Row& row) {
    return row.values.empty() ||
           !std::ranges::all_of(row.values, [&](double value) { return fits(value, x); });
  });
  if (rows.size() > kMostRows) {
    caption += fmt::format(" The first {} of {} rows are drawn.", kMostRows, rows.size());
    rows.resize(kMostRows);
  }
  for (Row& row : rows) trim_range(row.range, x);
  for (Series& one : series) {
    std::erase_if(one.points, [&](const Point& at) { return !fits(at.x, x) || !fits(at.y, y); });
    for (Point& point : one.points) trim_range(point.range, y);
    const size_t step = (one.points.size() + kMostPoints - 1) / kMostPoints;
    if (step <= 1) continue;
    std::erase_if(one.points, [step, at = size_t{0}](const Point&) mutable { return at++ % step; });
    caption += fmt::format(" Of '{}', one point in {} is drawn.", one.name, step);
  }
  size_t kept = 0;
  std::erase_if(series, [&](const Series& one) {
    return one.points.empty() || (one.mark != Mark::kGuide && ++kept > kMostSeries);
  });
  if (kept == 0) series.clear();
  if (kept > kMostSeries)
    caption += fmt::format(" The first {} of {} series are drawn.", kMostSeries, kept);
}

std::string to_json(const std::vector<Chart>& charts) {
  constexpr std::array kKinds{"bar", "stack", "dots", "line", "scatter"};
  Json list = Json::array();
  for (const Chart& chart : charts) {
    Json& json = list.emplace_back(Json{{"kind", kKinds[static_cast<size_t>(chart.kind)]},
                                        {"title", chart.title},
                                        {"caption", chart.caption},
                                        {"x", json_of(chart.x)},
                                        {"y", json_of(chart.y)},
                                        {"parts", chart.parts},
                                        {"rows", Json::array()},
                                        {"series", Json::array()}});
    for (const Chart::Row& row : chart.rows) json["rows"].push_back(json_of(row));
    for (const Chart::Series& series : chart.series) json["series"].push_back(json_of(series));
  }
  return as_json_line(list);
}

}  // namespace opgauge
