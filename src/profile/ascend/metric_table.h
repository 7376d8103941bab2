#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "profile/ascend/chips.h"

namespace opgauge::ascend {

enum class MetricKind : uint8_t {
  kPipe,       ///< A share of the cycles, and that share of the core time.
  kRatio,      ///< Only the share.
  kBandwidth,  ///< The formula gives bits.
  kPlain,
  kCount,
};

struct MetricDefinition {
  std::string name;
  MetricKind kind;
  std::string formula;
  bool is_on_cube;
  bool is_on_vector;
  bool is_hidden = false;
};

/// A counter group's metrics in the order of their columns. None for an unknown group.
std::vector<MetricDefinition> metrics_of(std::string_view group, int chip);

}  // namespace opgauge::ascend
