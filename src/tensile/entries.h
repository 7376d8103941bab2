#pragma once

#include <vector>

#include "tensile/ranking.h"

namespace opgauge::tensile {

/// One alternative of a tuning file's group: a kernel, and how many workgroups share K.
struct Entry {
  const FittedKernel* fitted;
  int gsu = 1;
  double odds = 0;     ///< Of winning, against the other entries of its size or file.
  int precedence = 0;  ///< 0 for a candidate's likeliest.

  KernelOutline outline() const;
};

/// The kernels of a candidate that are worth timing, likeliest first: a few depths, ways to
/// buffer and counts of splits. Their odds are relative to the first one's.
std::vector<Entry> entries_of(const Candidate& candidate, const GemmSize& size,
                              const Catalog& catalog, const Settings& settings);

/// As a tuning file writes it.
inline constexpr int kStreamKMode = 3;

}  // namespace opgauge::tensile
