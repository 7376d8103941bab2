#pragma once

#include <span>
#include <string>

#include "kernels/cuda/device/tile_schedule.h"
#include "kernels/cuda/family.h"
#include "ops/matmul_shape.h"

namespace opgauge::cuda {

struct MatmulTiles {
  int64_t block_m;
  int64_t block_n;
  int64_t warps_m;
  int64_t warps_n;
  int64_t block_k;
  int64_t stages;

  int64_t warp_m() const { return block_m / warps_m; }
  int64_t warp_n() const { return block_n / warps_n; }
  int64_t threads() const { return warps_m * warps_n * kWarpSize; }
  int64_t sums() const { return block_m * block_n / threads(); }  ///< Of each thread.
};

/// The tensor cores for the 16-bit types, and fused multiply-adds for float32.
struct MatmulMethod {
  const char* name;
  bool has_tensor_cores;
  int64_t least_warp_m;
  int64_t least_warp_n;
  int64_t least_block_k;
  int64_t most_block_k;
  std::span<const MatmulTiles> named;

  static const MatmulMethod& of(DType dtype);
  Instance instance(const MatmulTiles& tiles) const;
};

/// A product with all its parameters.
struct MatmulPlan {
  Card card;
  MatmulShape shape;
  DType dtype;
  int64_t alignment;
  MatmulTiles tiles;
  int64_t group = 1;     ///< Rows of tiles in a band.
  int64_t split_k = 1;   ///< Blocks for each tile.
  int64_t stream_k = 0;  ///< Blocks on each multiprocessor that share the last waves' tiles.

  const MatmulMethod& method() const { return MatmulMethod::of(dtype); }
  TileOrder<int64_t> order() const;
  int64_t steps() const;
  Partition<int64_t> partition() const;

  /// The run of elements to which rows of that length are aligned.
  int64_t width(int64_t row) const;

  int64_t stage_bytes() const;
  int64_t shared_bytes() const;
  int64_t scratch_bytes() const;
  int64_t registers() const;  ///< Of each thread, about.
  int64_t resident_blocks() const;

  /// Empty if it can run.
  std::string objection() const;

  Settings parameters() const;
};

/// What the request gives, and the rest as a model of the card finds quickest. Throws InputError.
MatmulPlan choose_matmul_plan(const KernelRequest& request, const MatmulShape& shape);

}  // namespace opgauge::cuda
