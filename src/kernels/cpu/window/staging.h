#pragma once

#include "kernels/cpu/scratch.h"
#include "kernels/cpu/window/plan.h"

namespace opgauge::cpu {

/// Gives the loops each block in the one type and layout that they take: where it lies if that is
/// so already, and else as a copy that is small enough to stay in the cache.
class Staging {
 public:
  Staging(const KernelSet& kernels, const WindowJob& job, const WindowPlan& plan);

  BlockViews open(const WindowBlock& block, const void* x, std::span<void* const> outputs);

  /// Whether the loops write `y` where it lies, and past the cache.
  bool streams_to(const void* y) const;

  /// Moves what was computed in a copy to its place.
  void close(const WindowBlock& block, std::span<void* const> outputs);

 private:
  /// Pixels that follow one another in a tensor, and where they start in a copy of the block.
  struct Run {
    int64_t pixel;
    int64_t count;
    int64_t in_copy;
  };

  /// How one tensor's blocks reach the loops.
  struct Side {
    int64_t WindowAxis::* extent = nullptr;
    int64_t plane = 0;
    bool channels_last = false;
    bool is_copied = false;
    Scratch copy{0};
  };

  Side make_side(int64_t WindowAxis::* extent, bool needs_copy, int64_t most_pixels) const;

  template <typename Data>
  View<Data> view_of(const Side& side, Data* tensor, const WindowBlock& region) const;

  template <typename Visit>
  void for_each_run(const Side& side, const WindowBlock& region, const Visit& visit) const;

  int64_t offset_of(const Side& side, const WindowBlock& region, int64_t channel,
                    int64_t pixel) const;
  void copy_in(const WindowBlock& region, const void* x);

  template <typename Write>
  void copy_out(const Side& side, const WindowBlock& block, void* as_is, const Write& write);

  void write_index(const void* positions, int64_t offset, int64_t count, void* index) const;

  const KernelSet& kernels_;
  const WindowJob& job_;
  DType sums_;
  bool by_planes_;              ///< The loops take channels first.
  int64_t pitch_;               ///< Between the pixels of a channels-last copy.
  int64_t streamed_bytes_ = 0;  ///< In each store, if the output is to pass the cache by.
  Side in_;
  Side out_;
  Side positions_;
  Scratch planes_;  ///< A stop between a conversion and a transpose.
};

}  // namespace opgauge::cpu
