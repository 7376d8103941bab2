#include "tune/cluster.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace opgauge::tune {
namespace {

/// Past these, a cluster is sampled.
constexpr size_t kMostListed = 2'000'000;
constexpr size_t kMostTested = 40'000'000;

constexpr size_t kChunk = 8192;

/// A step of sampling gives up after this many rows.
constexpr size_t kMostDraws = 2'000'000;

std::vector<uint32_t> gathered(const std::vector<uint32_t>& column,
                               const std::vector<uint32_t>& rows) {
  std::vector<uint32_t> values(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) values[i] = column[rows[i]];
  return values;
}

}  // namespace

Cluster::Cluster(const Axes& axes, const std::vector<size_t>& members,
                 std::vector<Restriction> restrictions)
    : axis_count_(axes.size()), restrictions_(std::move(restrictions)) {
  plan_steps(axes, members);
  std::optional<Partial> listed = list();
  const bool is_whole = listed.has_value();
  Random random(0);
  const Partial found = listed ? std::move(*listed) : draw(kChunk, random);
  if (found.rows == 0) {
    throw InputError(fmt::format("{} {}", found.last_straw->title(),
                                 is_whole ? "leaves no configuration"
                                          : "leaves too few configurations to find by sampling"));
  }
  if (found.has_failures) reject_failures(found, axes);
  if (!is_whole) {
    size_ = found.share;
    for (const Step& step : steps_) size_ *= static_cast<double>(step.choices);
    return;
  }
  size_ = static_cast<double>(found.rows);
  rows_.resize(found.rows * steps_.size());
  for (size_t i = 0; i < steps_.size(); ++i) {
    const std::vector<uint32_t>& column = found.choices[steps_[i].axis];
    for (size_t row = 0; row < found.rows; ++row) {
      rows_[row * steps_.size() + i] = static_cast<char16_t>(column[row]);
    }
  }
}

Cluster::Cluster(const Axes& axes, const std::vector<Point>& points)
    : axis_count_(axes.size()), size_(static_cast<double>(points.size())) {
  for (size_t axis = 0; axis < axes.size(); ++axis) steps_.push_back({axis, axes.choices(axis)});
  for (const Point& point : points) rows_ += point;
}

/// The restriction that needs the fewest further rows comes next, so that rows are dropped early.
void Cluster::plan_steps(const Axes& axes, const std::vector<size_t>& members) {
  std::vector<size_t> step_of(axes.size(), members.size());
  const auto is_open = [&](size_t axis) { return step_of[axis] == members.size(); };
  const auto take = [&](size_t axis) {
    if (!is_open(axis)) return;
    step_of[axis] = steps_.size();
    steps_.push_back({axis, axes.choices(axis)});
  };
  while (steps_.size() < members.size() && !restrictions_.empty()) {
    const auto growth = [&](const Restriction& restriction) {
      if (std::ranges::none_of(restriction.axes(), is_open)) return HUGE_VAL;
      double bits = 0;
      for (const size_t axis : restriction.axes()) {
        if (is_open(axis)) bits += std::log2(axes.choices(axis));
      }
      return bits;
    };
    for (const size_t axis : std::ranges::min_element(restrictions_, {}, growth)->axes())
      take(axis);
  }
  for (const size_t axis : members) take(axis);
  for (size_t i = 0; i < restrictions_.size(); ++i) {
    const size_t last =
        std::ranges::max(restrictions_[i].axes(), {}, [&](size_t axis) { return step_of[axis]; });
    steps_[step_of[last]].restrictions.push_back(i);
  }
}

/// Adds the rows that pass to `kept`. One that raises an error stays, as another restriction may
/// yet rule it out.
void Cluster::sift(const Step& step, Extension tried, Partial& partial, Extension& kept) const {
  for (const size_t index : step.restrictions) {
    const Restriction& restriction = restrictions_[index];
    Choices choices(axis_count_);
    for (const size_t axis : restriction.axes()) {
      choices[axis] =
          axis == step.axis ? tried.choices : gathered(partial.choices[axis], tried.parents);
    }
    const std::vector<int8_t> truths = restriction.test(choices, tried.parents.size());
    partial.has_failures |= std::ranges::count(truths, Column::kCannotTell) > 0;
    size_t count = 0;
    for (size_t i = 0; i < truths.size(); ++i) {
      tried.parents[count] = tried.parents[i];
      tried.choices[count] = tried.choices[i];
      count += truths[i] != 0 ? 1 : 0;
    }
    if (count == 0) {
      partial.last_straw = std::max(partial.last_straw, &restriction, std::less());
      return;
    }
    tried.parents.resize(count);
    tried.choices.resize(count);
  }
  kept.parents.insert(kept.parents.end(), tried.parents.begin(), tried.parents.end());
  kept.choices.insert(kept.choices.end(), tried.choices.begin(), tried.choices.end());
}

void Cluster::extend(const Step& step, Extension kept, Partial& partial) {
  for (std::vector<uint32_t>& column : partial.choices) {
    if (!column.empty()) column = gathered(column, kept.parents);
  }
  partial.rows = kept.parents.size();
  partial.choices[step.axis] = std::move(kept.choices);
  if (partial.rows > 0) partial.last_straw = nullptr;
}

std::optional<Cluster::Partial> Cluster::list() const {
  Partial partial{Choices(axis_count_)};
  size_t tested = 0;
  for (const Step& step : steps_) {
    const size_t rows = partial.rows * step.choices;
    tested += rows;
    if (tested > kMostTested || (step.restrictions.empty() && rows > kMostListed)) {
      return std::nullopt;
    }
    Extension kept;
    for (uint32_t parent = 0; parent < partial.rows;) {
      Extension tried;
      for (; parent < partial.rows && tried.parents.size() < kChunk; ++parent) {
        for (uint32_t choice = 0; choice < step.choices; ++choice) {
          tried.parents.push_back(parent);
          tried.choices.push_back(choice);
        }
      }
      sift(step, std::move(tried), partial, kept);
      if (kept.parents.size() > kMostListed) return std::nullopt;
    }
    extend(step, std::move(kept), partial);
    if (partial.rows == 0) break;
  }
  return partial;
}

/// Each step draws on the survivors of the last, so that many mild restrictions, which together
/// would reject nearly every random point, cost little.
Cluster::Partial Cluster::draw(size_t count, Random& random) const {
  Partial partial{Choices(axis_count_)};
  for (const Step& step : steps_) {
    Extension kept;
    size_t draws = 0;
    constexpr size_t kEnoughIfRare = 16;
    while (kept.parents.size() < (draws < 32 * count ? count : kEnoughIfRare) &&
           draws < kMostDraws) {
      Extension tried;
      for (const size_t end = draws + std::clamp(draws, count, kChunk + count); draws < end;
           ++draws) {
        tried.parents.push_back(draws % partial.rows);
        tried.choices.push_back(random.next() % step.choices);
      }
      sift(step, std::move(tried), partial, kept);
    }
    partial.share *= static_cast<double>(kept.parents.size()) / static_cast<double>(draws);
    extend(step, std::move(kept), partial);
    if (partial.rows == 0) break;
  }
  return partial;
}

void Cluster::reject_failures(const Partial& partial, const Axes& axes) const {
  for (const Restriction& restriction : restrictions_) {
    const std::vector<int8_t> truths = restriction.test(partial.choices, partial.rows);
    const auto failure = std::ranges::find(truths, Column::kCannotTell);
    if (failure == truths.end()) continue;
    throw InputError(
        fmt::format("{} divides by zero, or has no value, at {}", restriction.title(),
                    restriction.values_at(partial.choices, failure - truths.begin(), axes)));
  }
}

void Cluster::write_row(size_t row, Point& point) const {
  for (size_t i = 0; i < steps_.size(); ++i) point[steps_[i].axis] = rows_[row * steps_.size() + i];
}

bool Cluster::write_random(std::vector<Point>& points, Random& random) const {
  if (is_listed()) {
    for (Point& point : points) write_row(random.below(static_cast<int64_t>(size_)), point);
    return true;
  }
  const Partial found = draw(std::max<size_t>(256, points.size()), random);
  if (found.rows == 0) return false;
  for (Point& point : points) {
    const size_t row = random.next() % found.rows;
    for (const Step& step : steps_) {
      point[step.axis] = static_cast<char16_t>(found.choices[step.axis][row]);
    }
  }
  if (found.has_failures) keep_valid(points);
  return true;
}

bool Cluster::is_in_list(const Point& point) const {
  size_t low = 0;
  for (auto high = static_cast<size_t>(size_); low < high;) {
    const size_t middle = (low + high) / 2;
    const char16_t* row = &rows_[middle * steps_.size()];
    size_t i = 0;
    while (i < steps_.size() && row[i] == point[steps_[i].axis]) ++i;
    if (i == steps_.size()) return true;
    if (row[i] < point[steps_[i].axis]) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return false;
}

void Cluster::keep_valid(std::vector<Point>& points) const {
  if (is_listed()) {
    std::erase_if(points, [&](const Point& point) { return !is_in_list(point); });
    return;
  }
  for (const Restriction& restriction : restrictions_) {
    Choices choices(axis_count_);
    for (const size_t axis : restriction.axes()) {
      for (const Point& point : points) choices[axis].push_back(point[axis]);
    }
    const std::vector<int8_t> truths = restriction.test(choices, points.size());
    std::erase_if(points, [&](const Point& point) { return truths[&point - points.data()] != 1; });
  }
}

}  // namespace opgauge::tune
