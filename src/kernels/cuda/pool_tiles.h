#pragma once

#include <vector>

#include "kernels/cuda/family.h"
#include "ops/pool_shape.h"

namespace opgauge::cuda {

/// How one axis of the work is cut: outputs (M), or the taps of a window (N).
struct PoolAxis {
  int64_t block;
  int64_t warps;
  int64_t warp;
  int64_t thread;
};

/// Composable Kernel's block shape.
struct PoolTiles {
  PoolAxis m;
  PoolAxis n;

  /// The lanes of a warp along each axis. A warp tile with more threads than a warp has is passed
  /// through in turns, along M if that has more of them and otherwise along N.
  int64_t lanes_m() const;
  int64_t lanes_n() const { return kWarpSize / lanes_m(); }

  int64_t threads() const { return m.warps * n.warps * kWarpSize; }
  int64_t sharers() const { return n.warps * lanes_n(); }  ///< Threads for each window.
  int64_t repeats() const { return m.block / (m.warps * lanes_m() * m.thread); }

  /// For the tallies that warps hand over, each a value and a place of up to 8 bytes.
  int64_t shared_bytes() const { return n.warps > 1 ? n.warps * m.block / repeats() * 16 : 0; }

  Instance instance() const;
};

/// Those that have names.
std::vector<PoolTiles> named_pool_tiles(DType dtype);

/// Whether they can run, and leave no thread without a tap.
bool suits(const PoolTiles& tiles, const PoolShape& shape);

/// What the request gives, and the rest from the named tiles that seem best. Throws InputError.
PoolTiles choose_pool_tiles(const KernelRequest& request, const PoolShape& shape);

}  // namespace opgauge::cuda
