#pragma once

#include <cstdint>

#include "base/settings.h"
#include "kernels/cpu/kernel_set.h"
#include "ops/matmul_shape.h"

namespace opgauge::cpu {

/// How many threads share each dimension.
struct ThreadSplit {
  int64_t batch = 1;
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;

  int count() const { return static_cast<int>(batch * m * n * k); }
};

/// Every choice in how a matmul is computed. docs/kernels.md describes each.
struct MatmulPlan {
  enum class Path : uint8_t { kTiles, kDots, kPairs };

  /// Fused: the first strip of a block packs b as it reads it, so that waits overlap with work.
  enum class Packing : uint8_t { kNone, kAhead, kFused };

  Path path = Path::kTiles;
  int64_t mr = 0;  ///< The register tile.
  int64_t nr = 0;
  int64_t mc = 0;  ///< The cache blocks.
  int64_t nc = 0;
  int64_t kc = 0;
  bool pack_a = false;
  Packing pack_b = Packing::kNone;
  ThreadSplit split;

  Settings as_parameters() const;
};

/// On the dots path, whether the rows of `a` are the few and the columns of `b` the many.
bool few_are_rows(const MatmulShape& shape);

/// Takes the parameters that are given and chooses the rest. Throws InputError for one that is
/// unknown or cannot work.
MatmulPlan plan_matmul(const KernelSet& kernels, const MatmulShape& shape, DType dtype, int threads,
                       const Settings& parameters);

}  // namespace opgauge::cpu
