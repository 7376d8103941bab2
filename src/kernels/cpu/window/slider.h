#pragma once

#include <memory>
#include <vector>

#include "kernels/cpu/window/plan.h"

namespace opgauge::cpu {

/// Computes blocks for one thread, with the working memory that this needs.
class Slider {
 public:
  virtual ~Slider() = default;

  /// Once for each call of the kernel, with the operator's inputs.
  virtual void begin(std::span<const void* const> /*inputs*/) {}

  /// Returns whether it saw a NaN that it should have passed on.
  virtual bool slide(const WindowBlock& block, const BlockViews& views, Pace pace) = 0;
};

/// Vectors across channels.
std::unique_ptr<Slider> make_pixel_slider(const KernelSet& kernels, const WindowJob& job,
                                          const WindowPlan& plan);

/// Vectors along the rows of one plane.
std::unique_ptr<Slider> make_plane_slider(const KernelSet& kernels, const WindowJob& job,
                                          const WindowPlan& plan);

/// Planes that are each one window.
std::unique_ptr<Slider> make_whole_slider(const KernelSet& kernels, const WindowJob& job,
                                          const WindowPlan& plan);

/// Appends the input rows that the windows of output row (od, oh) reach, in order.
void list_rows(const WindowJob& job, const View<const void>& in, int64_t od, int64_t oh,
               std::vector<WindowRow>& rows);

/// Gives NaN, and the last one's position, to each output of the block whose window holds one.
void propagate_nans(const WindowJob& job, const WindowBlock& block, const BlockViews& views);

}  // namespace opgauge::cpu
