#include <fmt/core.h>

#include <limits>

#include "ops/builtin.h"
#include "ops/pool_shape.h"
#include "ops/products.h"
#include "ops/tolerance.h"

namespace opgauge {
namespace {

Signature pool_signature(const PoolShape& s) {
  Signature signature{
      .op = fmt::format("pool{}d", s.rank),
      .shape = s.text(),
      .dtype = s.in_type,
      .inputs = {s.tensor("x", s.in_type, s.n, s.c, &WindowAxis::size)},
      .outputs = {s.tensor("y", s.out_type, s.n, s.c, &WindowAxis::out)},
      .attributes = s.attributes(),
  };
  if (s.has_index()) {
    signature.outputs.push_back(s.tensor("index", s.index_type, s.n, s.c, &WindowAxis::out));
  }
  signature.flops =
      static_cast<double>(signature.outputs[0].elements()) * static_cast<double>(s.taps());
  return signature;
}

class Pool : public Problem {
 public:
  explicit Pool(const PoolShape& shape) : Problem(pool_signature(shape)), s_(shape) {}

  Expected expect(InputData inputs, size_t output, int64_t index) const override {
    const Windows::Place place = s_.out_place(index, s_.c);
    if (!s_.selects()) return storable(summed(inputs, place));
    const auto [value, position] = selected(inputs, place);
    if (output == 0) {
      const bool is_exact = holds(s_.out_type, s_.in_type);
      return storable({value, is_exact ? 0 : rounding_tolerance(s_.out_type, value)});
    }
    return {
        static_cast<double>(s_.index == IndexBase::kPlane ? position : offset_of(place, position))};
  }

  bool selects() const override { return s_.selects(); }

 private:
  std::array<int64_t, 3> coordinates_of(int64_t pixel) const {
    return {pixel / (s_.w.out * s_.h.out), pixel / s_.w.out % s_.h.out, pixel % s_.w.out};
  }

  int64_t offset_of(const Windows::Place& place, int64_t position) const {
    return s_.offset(place.image, place.channel, position, s_.c, s_.plane());
  }

  /// Each value of the window that is not padding, and its position, in order.
  template <typename Take>
  void scan(InputData inputs, const Windows::Place& place, const Take& take) const {
    const auto [od, oh, ow] = coordinates_of(place.pixel);
    const Range deep = s_.d.taps(od);
    const Range down = s_.h.taps(oh);
    const Range across = s_.w.taps(ow);
    for (int64_t i = deep.begin; i < deep.end; ++i) {
      for (int64_t j = down.begin; j < down.end; ++j) {
        const int64_t row =
            (s_.d.start(od) + i * s_.d.dilation) * s_.h.size + s_.h.start(oh) + j * s_.h.dilation;
        for (int64_t k = across.begin; k < across.end; ++k) {
          const int64_t position = row * s_.w.size + s_.w.start(ow) + k * s_.w.dilation;
          take(load_element(s_.in_type, inputs[0], offset_of(place, position)), position);
        }
      }
    }
  }

  /// The first of equal values, but the last NaN.
  std::pair<double, int64_t> selected(InputData inputs, const Windows::Place& place) const {
    const double sign = s_.reduce == Reduce::kMax ? 1 : -1;
    double best = -sign * std::numeric_limits<double>::infinity();
    int64_t where = -1;
    scan(inputs, place, [&](double value, int64_t position) {
      const bool wins = sign * value > sign * best || (s_.propagates_nan && std::isnan(value));
      if (wins) best = value;
      if (wins || where < 0) where = position;
    });
    return {best, where};
  }

  Expected summed(InputData inputs, const Windows::Place& place) const {
    ProductSum total;
    int64_t terms = 0;
    scan(inputs, place, [&](double value, int64_t /*position*/) {
      total.add(value);
      ++terms;
    });
    const auto [od, oh, ow] = coordinates_of(place.pixel);
    const auto divisor =
        static_cast<double>(s_.divisor(s_.d, od) * s_.divisor(s_.h, oh) * s_.divisor(s_.w, ow));
    const double value = total.sum / divisor;
    return {value,
            rounding_tolerance(s_.out_type, value) +
                summation_tolerance(s_.compute_type, terms, total.sum, total.squares) / divisor};
  }

  Expected storable(Expected expected) const {
    if (s_.out_type == DType::kFloat8E4M3 && std::isinf(expected.value)) {
      expected.value = std::numeric_limits<double>::quiet_NaN();
    }
    return expected;
  }

  PoolShape s_;
};

template <int Rank>
std::unique_ptr<Problem> parse_pool(std::string_view text, DType dtype) {
  return std::make_unique<Pool>(PoolShape::parse(text, Rank, dtype));
}

}  // namespace

Operator pool_operator(int rank) {
  const std::vector<std::string> images{"n=8,c=64,h=112,w=112,window=3,stride=2,pad=1,reduce=max",
                                        "n=8,c=128,h=56,w=56,window=2,reduce=avg",
                                        "n=8,c=2048,h=7,w=7,window=7,reduce=avg"};
  const std::vector<std::string> volumes{
      "n=2,c=32,d=30,h=30,w=30,window=2,reduce=max",
      "n=1,c=64,d=16,h=56,w=56,window=3,stride=2,pad=1,reduce=max",
      "n=1,c=128,d=8,h=28,w=28,window=2,reduce=avg"};
  return {
      .name = fmt::format("pool{}d", rank),
      .summary = fmt::format("the max, min, average or sum of each window of {}",
                             rank == 2 ? "an image" : "a volume"),
      .shape_syntax =
          fmt::format("n=…,c=…,{}h=…,w=…,window=3 (or {}) with stride=…, pad=…, dilation=…, "
                      "reduce=max|min|avg|sum, ceil_mode=1, index=1, nan=0, layout=nchw|nhwc",
                      rank == 2 ? "" : "d=…,", rank == 2 ? "3x1" : "1x3x3"),
      .keys = Windows::keys(rank, {"reduce", "ceil_mode", "count_include_pad", "nan", "index",
                                   "out_type", "compute_type", "index_type"}),
      .default_shapes = rank == 2 ? images : volumes,
      .dtypes = {DType::kFloat32, DType::kFloat16, DType::kBFloat16, DType::kFloat64,
                 DType::kFloat8E4M3, DType::kFloat8E5M2},
      .parse = rank == 2 ? parse_pool<2> : parse_pool<3>,
  };
}

}  // namespace opgauge
