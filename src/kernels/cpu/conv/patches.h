#pragma once

#include <memory>

#include "kernels/cpu/matmul/part.h"
#include "ops/conv_shape.h"

// Products in which one operand is the matrix of the input's patches.

namespace opgauge::cpu {

/// A part whose gathered operand is passed as the whole input x.
class PatchPart {
 public:
  virtual ~PatchPart() = default;

  /// `first` is the offset in x of the first channel of the product's image and group.
  virtual void multiply_at(int64_t first, const Operands& operands) = 0;
};

/// Channels last: pixels by filters. The rows run on through all images.
std::unique_ptr<PatchPart> make_row_patches(const Part& part, const ConvShape& shape);

/// Channels first: filters by pixels. If the columns run on through several images, c is the
/// group's first plane in the first.
std::unique_ptr<PatchPart> make_panel_patches(const Part& part, const ConvShape& shape);

inline PatchSource source_of(const void* x, const ConvShape& s) {
  return {x, s.n * s.c * s.plane(), static_cast<uint32_t>(s.h.size),
          static_cast<uint32_t>(s.w.size)};
}

/// Walks the output's pixels in order, and tells the corner of each one's patch.
class CornerWalk {
 public:
  CornerWalk(const ConvShape& shape, int64_t pixel) : s_(shape) { go_to(pixel); }

  int64_t pixel() const { return (image_ * s_.h.out + row_) * s_.w.out + column_; }

  void go_to(int64_t pixel) {
    image_ = pixel / s_.out_plane();
    row_ = pixel / s_.w.out % s_.h.out;
    column_ = pixel % s_.w.out;
  }

  PatchPoint next() {
    const int64_t row = s_.h.start(row_);
    const int64_t column = s_.w.start(column_);
    const PatchPoint corner{static_cast<int32_t>(row), static_cast<int32_t>(column),
                            s_.offset(image_, 0, row * s_.w.size + column, s_.c, s_.plane())};
    if (++column_ < s_.w.out) return corner;
    column_ = 0;
    if (++row_ < s_.h.out) return corner;
    row_ = 0;
    ++image_;
    return corner;
  }

 private:
  const ConvShape& s_;
  int64_t image_ = 0;
  int64_t row_ = 0;
  int64_t column_ = 0;
};

/// How far a tap lies from the corner.
inline PatchPoint tap_of(const ConvShape& s, int64_t tap) {
  const int64_t row = tap / s.w.window * s.h.dilation;
  const int64_t column = tap % s.w.window * s.w.dilation;
  return {static_cast<int32_t>(row), static_cast<int32_t>(column),
          s.offset(0, 0, row * s.w.size + column, s.c, s.plane())};
}

}  // namespace opgauge::cpu
