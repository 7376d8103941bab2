#include "ops/builtin.h"
#include "ops/conv_shape.h"
#include "ops/products.h"

namespace opgauge {
namespace {

Signature conv_signature(const ConvShape& s, DType dtype) {
  Signature signature{
      .op = "conv2d",
      .shape = s.text(),
      .dtype = dtype,
      .inputs = {s.tensor("x", dtype, s.n, s.c, &WindowAxis::size),
                 s.tensor("weight", dtype, s.k, s.c_per_group(), &WindowAxis::window)},
      .outputs = {s.tensor("y", dtype, s.n, s.k, &WindowAxis::out)},
      .attributes = s.attributes(),
  };
  signature.attributes["groups"] = std::to_string(s.groups);
  if (s.bias) signature.inputs.push_back(TensorSpec::row_major("bias", dtype, {s.k}));
  signature.flops = static_cast<double>(signature.outputs[0].elements()) *
                    static_cast<double>(2 * s.depth() + (s.bias ? 1 : 0));
  return signature;
}

class Conv : public Problem {
 public:
  Conv(const ConvShape& shape, DType dtype)
      : Problem(conv_signature(shape, dtype)), s_(shape), dtype_(dtype) {}

  Expected expect(InputData inputs, size_t /*output*/, int64_t index) const override {
    const auto [image, filter, pixel] = s_.out_place(index, s_.k);
    const int64_t first_channel = filter / s_.k_per_group() * s_.c_per_group();
    const Point corner = corner_of(pixel);
    ProductSum sum;
    for (int64_t channel = 0; channel < s_.c_per_group(); ++channel) {
      for (int64_t r = 0; r < s_.h.window; ++r) {
        for (int64_t s = 0; s < s_.w.window; ++s) {
          sum.add(weight(inputs, filter, channel, r * s_.w.window + s) *
                  x(inputs, image, first_channel + channel, corner, {r, s}));
        }
      }
    }
    return finish(inputs, filter, sum);
  }

  /// Filters by pixels, for each group of each image.
  void expect_each(InputData inputs, size_t output, const ExpectedSink& take) const override {
    if (s_.k_per_group() == 1) return Problem::expect_each(inputs, output, take);
    const auto filter_of = [&](int64_t item, int64_t row) {
      return item % s_.groups * s_.k_per_group() + row;
    };
    TiledProducts{s_.n * s_.groups,
                  s_.k_per_group(),
                  s_.out_plane(),
                  s_.depth(),
                  [&](int64_t item, Range rows, Range depth, TiledProducts::Tile& tile) {
                    fill_weights(inputs, {filter_of(item, rows.begin), filter_of(item, rows.end)},
                                 depth, tile);
                  },
                  [&](auto&&... place) { fill_patches(inputs, place...); },
                  [&](int64_t item, int64_t row, int64_t pixel, ProductSum sum) {
                    const int64_t filter = filter_of(item, row);
                    take(s_.offset(item / s_.groups, filter, pixel, s_.k, s_.out_plane()),
                         finish(inputs, filter, sum));
                  }}
        .compute();
  }

 private:
  struct Point {
    int64_t row;
    int64_t column;
  };

  Point corner_of(int64_t pixel) const {
    return {s_.h.start(pixel / s_.w.out), s_.w.start(pixel % s_.w.out)};
  }

  double x(InputData inputs, int64_t image, int64_t channel, Point corner, Point tap) const {
    const int64_t row = corner.row + tap.row * s_.h.dilation;
    const int64_t column = corner.column + tap.column * s_.w.dilation;
    if (row < 0 || row >= s_.h.size || column < 0 || column >= s_.w.size) return 0;
    return load_element(dtype_, inputs[0],
                        s_.offset(image, channel, row * s_.w.size + column, s_.c, s_.plane()));
  }

  double weight(InputData inputs, int64_t filter, int64_t channel, int64_t tap) const {
    return load_element(dtype_, inputs[1],
                        s_.offset(filter, channel, tap, s_.c_per_group(), s_.taps()));
  }

  void fill_weights(InputData inputs, Range filters, Range depth, TiledProducts::Tile& tile) const {
    for (int64_t p = depth.begin; p < depth.end; ++p) {
      const int64_t channel = p / s_.taps();
      const int64_t tap = p % s_.taps();
      for (int64_t i = 0; i < filters.size(); ++i) {
        tile[i][p - depth.begin] = weight(inputs, filters.begin + i, channel, tap);
      }
    }
  }

  void fill_patches(InputData inputs, int64_t item, Range depth, Range pixels,
                    TiledProducts::Tile& tile) const {
    std::array<Point, TiledProducts::kTile> corners{};
    for (int64_t j = 0; j < pixels.size(); ++j) corners[j] = corner_of(pixels.begin + j);
    const int64_t image = item / s_.groups;
    for (int64_t p = depth.begin; p < depth.end; ++p) {
      const int64_t channel = item % s_.groups * s_.c_per_group() + p / s_.taps();
      const Point tap{p % s_.taps() / s_.w.window, p % s_.w.window};
      for (int64_t j = 0; j < pixels.size(); ++j) {
        tile[p - depth.begin][j] = x(inputs, image, channel, corners[j], tap);
      }
    }
  }

  Expected finish(InputData inputs, int64_t filter, ProductSum sum) const {
    return sum.expected(
        s_.depth(), s_.bias ? std::optional(load_element(dtype_, inputs[2], filter)) : std::nullopt,
        dtype_);
  }

  ConvShape s_;
  DType dtype_;
};

}  // namespace

Operator conv2d_operator() {
  return {
      .name = "conv2d",
      .summary = "y = x ⋆ weight + bias",
      .shape_syntax =
          "n=…,c=…,h=…,w=…,k=…,window=3 (or 3x1) with stride=…, pad=…, dilation=…, "
          "groups=…, bias=1, layout=nchw|nhwc",
      .keys = Windows::keys(2, {"k", "groups", "bias"}),
      .default_shapes = {"n=1,c=3,h=224,w=224,k=64,window=7,stride=2,pad=3",
                         "n=1,c=64,h=56,w=56,k=64,window=3,pad=1",
                         "n=1,c=1024,h=14,w=14,k=256,window=1"},
      .dtypes = {DType::kFloat32, DType::kFloat16, DType::kBFloat16},
      .parse = [](std::string_view text, DType dtype) -> std::unique_ptr<Problem> {
        return std::make_unique<Conv>(ConvShape::parse(text), dtype);
      },
      .backward_work = 2,
  };
}

}  // namespace opgauge
