#pragma once

#include <cstdint>
#include <optional>

namespace opgauge {

/// How far to go down a list that has the heaviest first.
struct Top {
  std::optional<int64_t> count;
  std::optional<double> share;  ///< Of the time.

  bool is_given() const { return count || share; }

  bool is_reached(int64_t taken, double share_taken) const {
    return taken >= count.value_or(INT64_MAX) || (share && *share < 1 && share_taken >= *share);
  }
};

}  // namespace opgauge
