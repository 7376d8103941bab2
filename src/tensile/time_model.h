#pragma once

#include <vector>

#include "tensile/catalog.h"

namespace opgauge::tensile {

/// The most that Tensile's client sets aside for partial sums.
inline constexpr int64_t kWorkspaceBytes = 128 << 20;

/// One way to run a matrix instruction on a size.
struct Estimate {
  int splits = 1;  ///< Workgroups that share a tile's K: GSU, or what Stream-K comes to.
  int lsu = 1;
  double tiles_per_cu = 0;
  double cycles = 0;
};

/// The time of a GEMM from its arithmetic, its traffic and how its tiles fill the GPU. It is meant
/// to rank kernels, not to predict a run.
class TimeModel {
 public:
  TimeModel(const Catalog& catalog, const Settings& settings, const GemmSize& size);

  Estimate fastest(const Shape& shape) const;

  /// Each count of splits that the settings allow, fastest first.
  std::vector<Estimate> by_splits(const Shape& shape, int lsu) const;

  /// The share of the work that is not padding, an idle CU or an idle SIMD.
  double granularity(const Shape& shape, const Estimate& estimate) const;

 private:
  template <typename Visit>
  void for_each_split(const Shape& shape, int lsu, const Visit& visit) const;

  const Catalog& catalog_;
  GemmSize size_;
  double compute_units_;
  double sum_bytes_;  ///< Of one partial result.
  int64_t most_splits_;
};

}  // namespace opgauge::tensile
