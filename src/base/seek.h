#pragma once

#include <algorithm>
#include <vector>

namespace opgauge {

/// The first of `items` that is not `before`. The search widens from `from`, the last answer, so
/// for questions that come nearly in order its cost does not grow with the items.
template <typename T, typename Before>
size_t seek(const std::vector<T>& items, size_t from, const Before& before) {
  size_t low = from;
  size_t high = from;
  for (size_t step = 1; low > 0 && !before(items[low - 1]); step *= 2) low -= std::min(low, step);
  for (size_t step = 1; high < items.size() && before(items[high]); step *= 2) {
    high = std::min(items.size(), high + step);
  }
  return std::partition_point(items.data() + low, items.data() + high, before) - items.data();
}

}  // namespace opgauge
