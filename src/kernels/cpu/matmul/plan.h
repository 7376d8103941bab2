#pragma once

#include <cstdint>

#include "kernels/cpu/kernel.h"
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

/// An operand that is no matrix in memory, but is made up as it is packed.
struct Gathered {
  bool a = false;
  bool b = false;
  int64_t depth_step = 1;  ///< Blocks of depth are multiples of this.
};

MatmulPlan plan_matmul(const KernelRequest& request, const MatmulShape& shape);

/// For a product within another operator: always by tiles, and each thread takes the whole depth.
MatmulPlan plan_tiles(const KernelRequest& request, const MatmulShape& shape, Gathered gathered,
                      SettingsReader& given);

/// The register tiles worth racing, under the name `path`.
std::vector<Instance> tile_instances(const KernelRequest& request, const std::string& path);

/// For a Family.
std::map<std::string, int64_t> extents_of(const MatmulShape& shape);

std::vector<Instance> matmul_instances(const KernelRequest& request, const MatmulShape& shape);

}  // namespace opgauge::cpu
