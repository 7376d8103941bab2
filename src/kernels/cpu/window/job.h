#pragma once

#include "kernels/cpu/window_kernels.h"
#include "ops/conv_shape.h"
#include "ops/pool_shape.h"

namespace opgauge::cpu {

/// Pooling or depthwise convolution: a window slides over each channel on its own.
struct WindowJob : PoolShape {
  WindowOp op;
  bool has_bias = false;

  static WindowJob of(const PoolShape& shape) {
    const WindowOp op = shape.reduce == Reduce::kMax ? WindowOp::kMax : WindowOp::kMin;
    return {shape, shape.selects() ? op : WindowOp::kSum};
  }

  static WindowJob of(const ConvShape& shape, DType dtype) {
    PoolShape sum{shape, Reduce::kSum};
    sum.in_type = sum.out_type = dtype;
    return {sum, WindowOp::kWeightedSum, shape.bias};
  }

  /// What it is computed in: float32 at least.
  DType sums() const { return sum_type_of(compute_type); }

  /// Positions ride in the same lanes as the values.
  DType position_type() const { return sums() == DType::kFloat64 ? DType::kInt64 : DType::kInt32; }

  bool index_is_position() const {
    return index == IndexBase::kPlane && index_type == position_type();
  }
  bool watches_for_nan() const { return selects() && propagates_nan; }
};

/// A piece of the output, within one image.
struct WindowBlock {
  int64_t image;
  Range c;
  Range d;
  Range h;
};

/// The part of an axis that the windows of these outputs reach.
inline Range reach(const WindowAxis& axis, Range outputs) {
  const int64_t begin = std::clamp<int64_t>(axis.start(outputs.begin), 0, axis.size);
  return {begin, std::clamp(axis.start(outputs.end - 1) + axis.span(), begin, axis.size)};
}

inline WindowBlock input_of(const WindowJob& job, const WindowBlock& block) {
  return {block.image, block.c, reach(job.d, block.d), reach(job.h, block.h)};
}

/// The largest reach of that many neighbouring outputs.
inline int64_t most_reach(const WindowAxis& axis, int64_t outputs) {
  return std::min(axis.size, (outputs - 1) * axis.stride + axis.span());
}

/// Where a block lies, in a tensor or in a copy. Offsets are in elements.
template <typename Data>
struct View {
  Data* data = nullptr;
  /// Of the block's first channel at d = h = w = 0, which a copy may not hold.
  int64_t origin = 0;
  int64_t d_pitch = 0;
  int64_t h_pitch = 0;
  int64_t w_pitch = 0;
  int64_t c_pitch = 0;

  int64_t row(int64_t d, int64_t h) const { return origin + d * d_pitch + h * h_pitch; }
};

struct BlockViews {
  View<const void> in;
  View<void> out;
  View<void> positions;
  bool bypass_cache = false;  ///< For `out`.
};

}  // namespace opgauge::cpu
