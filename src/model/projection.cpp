#include "model/projection.h"

#include <algorithm>
#include <map>

#include "model/compare_result.h"

namespace opgauge {

std::string Projection::Row::title() const {
  return CaseResult{.op = op, .shape = shape, .dtype = dtype, .pass = pass}.title();
}

Seconds Projection::covered() const {
  Seconds sum{0};
  for (const Row& row : rows) {
    if (is_plan ? row.obstacle.empty() : row.winner.has_value()) sum += row.time;
  }
  return sum;
}

Seconds Projection::saving(double Winner::* speedup) const {
  Seconds sum{0};
  for (const Row& row : rows) {
    if (row.winner) sum += row.saving_at(*row.winner.*speedup);
  }
  return sum;
}

void Projection::leave_out(const Row& row, std::string reason) {
  uncovered.push_back({row.name, std::move(reason), row.calls, row.time});
}

void Projection::sort_uncovered() {
  std::map<std::pair<std::string, std::string>, Uncovered> sums;
  for (const Uncovered& one : uncovered) {
    Uncovered& sum =
        sums.try_emplace({one.name, one.reason}, Uncovered{one.name, one.reason}).first->second;
    sum.calls += one.calls;
    sum.time += one.time;
  }
  uncovered.clear();
  for (auto& [key, sum] : sums) uncovered.push_back(std::move(sum));
  std::ranges::sort(uncovered, {}, [](const Uncovered& one) {
    return std::tuple(-one.time, std::string_view(one.name), std::string_view(one.reason));
  });
}

Projection::Row* Projection::row_for(std::string_view op, std::string_view shape,
                                     std::string_view dtype, Pass pass) {
  const auto found = std::ranges::find_if(rows, [&](const Row& row) {
    return row.op == op && row.shape == shape && row.pass == pass &&
           (row.is_replay() || row.dtype == dtype);
  });
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace opgauge
