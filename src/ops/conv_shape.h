#pragma once

#include <string>
#include <string_view>

#include "ops/windows.h"

namespace opgauge {

/// y[n][k] = Σ x[n][c] ⋆ weight[k][c] + bias[k], over the channels c of k's group.
struct ConvShape : Windows {
  int64_t k = 1;
  int64_t groups = 1;
  bool bias = false;

  /// Throws InputError.
  static ConvShape parse(std::string_view text);
  std::string text() const;

  int64_t c_per_group() const { return c / groups; }
  int64_t k_per_group() const { return k / groups; }

  /// The terms of one output's sum.
  int64_t depth() const { return c_per_group() * taps(); }

  bool is_depthwise() const { return groups == c && groups == k; }
};

}  // namespace opgauge
