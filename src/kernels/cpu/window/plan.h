#pragma once

#include "kernels/cpu/kernel.h"
#include "kernels/cpu/window/job.h"

namespace opgauge::cpu {

/// Every choice in how a window is slid. docs/kernels.md describes each.
struct WindowPlan {
  enum class Path : uint8_t {
    kChannels,  ///< A vector runs across channels.
    kPlanes,    ///< A vector runs along a row of one plane.
    kRows,      ///< Across channels, with a row of a depthwise filter in registers.
    kWhole,     ///< Along a plane that is all one window.
  };

  Path path = Path::kChannels;
  size_t tile = 0;  ///< In the path's table: kPixelTiles, kPlaneTiles or kRowTiles.
  int64_t block_c = 0;
  int64_t block_d = 0;
  int64_t block_h = 0;
  int threads = 1;
  bool reads_ahead = false;
  bool bypass_cache = false;

  bool takes_planes() const { return path == Path::kPlanes || path == Path::kWhole; }
  int64_t blocks_of(const WindowJob& job) const {
    return job.n * ceil_div(job.c, block_c) * ceil_div(job.d.out, block_d) *
           ceil_div(job.h.out, block_h);
  }
  Settings as_parameters() const;
};

/// Whether the tensors are too large to count on the cache.
bool outgrows_cache(const WindowJob& job);

const WindowFamily& family_for(const KernelSet& kernels, const WindowJob& job);

WindowPlan plan_windows(const KernelRequest& request, const WindowJob& job);
std::vector<Instance> window_instances(const KernelRequest& request, const WindowJob& job);

}  // namespace opgauge::cpu
