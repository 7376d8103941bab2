#include <algorithm>

#include "kernels/cpu/matmul/part.h"
#include "kernels/cpu/scratch.h"

namespace opgauge::cpu {
namespace {

/// A transposed a is packed this many strips at a time, so that whole cache lines are read.
constexpr int64_t kStripsPerTranspose = 8;

/// Columns of a block of b that one kernel can run through.
struct Panels {
  const void* data = nullptr;
  int64_t ld = 0;
  int64_t tile_stride = 0;
  int64_t columns = 0;
  const StripKernel* kernels = nullptr;  ///< By rows, less one.
};

class TilesPart : public PartKernel {
 public:
  explicit TilesPart(const Part& part)
      : part_(part),
        plan_(part.plan),
        typed_(part.kernels.of(part.dtype)),
        element_size_(size_of(part.dtype)),
        // The extra line keeps the rows of a strip in different cache sets.
        packed_lda_(round_up(plan_.kc, 32) + 16),
        strips_per_pack_(part.shape.transpose_a ? kStripsPerTranspose : 1) {
    const int64_t b_floats = plan_.kc * (plan_.pack_b ? plan_.nc : plan_.nr);
    const int64_t a_floats = plan_.pack_a ? strips_per_pack_ * plan_.mr * packed_lda_ : 0;
    const bool keeps_sums = part.dtype != DType::kFloat32 && plan_.kc < part.k.size();
    scratch_ = Scratch(round_up(b_floats, 16) + a_floats + (keeps_sums ? plan_.mc * plan_.nc : 0));
    packed_b_ = scratch_.data();
    packed_a_ = packed_b_ + round_up(b_floats, 16);
    sums_ = packed_a_ + a_floats;
  }

  void multiply(const Operands& operands) override {
    for (int64_t top = part_.m.begin; top < part_.m.end; top += plan_.mc) {
      const Range m{top, std::min(part_.m.end, top + plan_.mc)};
      for (int64_t left = part_.n.begin; left < part_.n.end; left += plan_.nc) {
        const Range n{left, std::min(part_.n.end, left + plan_.nc)};
        for (int64_t front = part_.k.begin; front < part_.k.end; front += plan_.kc) {
          multiply_block(operands, m, n, {front, std::min(part_.k.end, front + plan_.kc)});
        }
      }
    }
  }

 private:
  /// The whole tiles of a block of b, and the narrower one after them.
  std::array<Panels, 2> prepare_b(const std::byte* b, Range n, Range k) const {
    const MatmulShape& s = part_.shape;
    const int64_t nr = plan_.nr;
    const int64_t lanes = part_.kernels.lanes;
    const int64_t rest = n.size() % nr;
    const int64_t whole = n.size() - rest;
    const auto source = [&](int64_t column) {
      return b + (k.begin * s.b_depth_stride() + (n.begin + column) * s.b_column_stride()) *
                     element_size_;
    };
    const auto kernels = [&](const TypedKernels& typed, int64_t columns) {
      return typed.strips[std::max<int64_t>(1, ceil_div(columns, lanes)) - 1].data();
    };
    const auto packed = [&](const float* data, int64_t columns) {
      return Panels{data, nr, nr * k.size(), columns,
                    kernels(part_.kernels.of(DType::kFloat32), std::min(columns, nr))};
    };
    if (!plan_.pack_b) {
      const Panels in_place{source(0), s.ldb(), nr, whole, kernels(typed_, nr)};
      if (rest % lanes == 0)
        return {in_place, {source(whole), s.ldb(), nr, rest, kernels(typed_, rest)}};
      // Whole vectors would be read past the end of b.
      typed_.pack_panels({source(whole), s.ldb(), k.size(), rest}, packed_b_, nr);
      return {in_place, packed(packed_b_, rest)};
    }
    if (s.transpose_b) {
      for (int64_t column = 0; column < n.size(); column += nr) {
        typed_.transpose({source(column), s.ldb(), std::min(nr, n.size() - column), k.size()},
                         packed_b_ + column * k.size(), nr);
      }
    } else {
      typed_.pack_panels({source(0), s.ldb(), k.size(), n.size()}, packed_b_, nr);
    }
    return {packed(packed_b_, whole), packed(packed_b_ + whole * k.size(), rest)};
  }

  /// Points the strip at these rows of a, as float32.
  void prepare_a(const std::byte* a, Range m, Range k, Strip& strip) const {
    const MatmulShape& s = part_.shape;
    const std::byte* source =
        a + (m.begin * s.a_row_stride() + k.begin * s.a_depth_stride()) * element_size_;
    if (!plan_.pack_a) {
      strip.a = reinterpret_cast<const float*>(source);
      strip.lda = s.lda();
      return;
    }
    if (s.transpose_a) {
      typed_.transpose({source, s.lda(), k.size(), m.size()}, packed_a_, packed_lda_);
    } else {
      typed_.widen({source, s.lda(), m.size(), k.size()}, packed_a_, packed_lda_);
    }
    strip.a = packed_a_;
    strip.lda = packed_lda_;
  }

  /// Points the strip at the block's first row of sums. Between steps of depth they stay float32.
  Strip first_strip(const Operands& operands, Range m, Range n, Range k) const {
    const int64_t ldc = part_.shape.n;
    std::byte* c = operands.c + (m.begin * ldc + n.begin) * size_of(operands.c_type);
    const bool sums_in_c = operands.c_type == DType::kFloat32;
    float* sums = sums_in_c ? reinterpret_cast<float*>(c) : sums_;
    const int64_t ld_sums = sums_in_c ? ldc : plan_.nc;
    Strip strip{.addend = sums,
                .ld_addend = ld_sums,
                .c = sums,
                .ldc = ld_sums,
                .c_type = DType::kFloat32,
                .depth = k.size()};
    if (k.begin == part_.k.begin) {
      strip.addend = operands.bias != nullptr ? operands.bias + n.begin : nullptr;
      strip.ld_addend = 0;
    }
    if (k.end == part_.k.end) {
      strip.c = c;
      strip.ldc = ldc;
      strip.c_type = operands.c_type;
    }
    return strip;
  }

  void multiply_block(const Operands& operands, Range m, Range n, Range k) const {
    const std::array<Panels, 2> b = prepare_b(operands.b, n, k);
    Strip strip = first_strip(operands, m, n, k);
    const int64_t c_size = size_of(strip.c_type);
    const auto move = [&](int64_t rows, int64_t columns) {
      strip.c = static_cast<std::byte*>(strip.c) + (rows * strip.ldc + columns) * c_size;
      if (strip.addend != nullptr) strip.addend += rows * strip.ld_addend + columns;
    };
    const auto run = [&](const Panels& panels, int64_t rows) {
      strip.b = panels.data;
      strip.ldb = panels.ld;
      strip.b_tile_stride = panels.tile_stride;
      strip.columns = panels.columns;
      if (panels.columns > 0) panels.kernels[rows - 1](strip);
    };

    // Strips differ by one row at most: a last one of a single row would leave the units idle.
    const int64_t strips = ceil_div(m.size(), plan_.mr);
    const int64_t short_height = m.size() / strips;
    const int64_t tall_strips = m.size() % strips;
    const auto top_of = [&](int64_t index) {
      return m.begin + index * short_height + std::min(index, tall_strips);
    };
    for (int64_t first = 0; first < strips; first += strips_per_pack_) {
      const int64_t end = std::min(strips, first + strips_per_pack_);
      prepare_a(operands.a, {top_of(first), top_of(end)}, k, strip);
      for (int64_t index = first; index < end; ++index) {
        const int64_t rows = short_height + (index < tall_strips ? 1 : 0);
        run(b[0], rows);
        move(0, b[0].columns);
        run(b[1], rows);
        move(rows, -b[0].columns);
        strip.a += rows * strip.lda;
      }
    }
  }

  Part part_;
  MatmulPlan plan_;
  const TypedKernels& typed_;
  int64_t element_size_;
  int64_t packed_lda_;
  int64_t strips_per_pack_;
  Scratch scratch_;
  float* packed_b_;
  float* packed_a_;
  float* sums_;
};

}  // namespace

std::unique_ptr<PartKernel> make_tiles_kernel(const Part& part) {
  return std::make_unique<TilesPart>(part);
}

}  // namespace opgauge::cpu
