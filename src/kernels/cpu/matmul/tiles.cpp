#include <algorithm>

#include "kernels/cpu/matmul/blocked.h"

namespace opgauge::cpu {
namespace {

using Packing = MatmulPlan::Packing;

/// A transposed a is packed this many strips at a time, so that whole cache lines are read.
constexpr int64_t kStripsPerTranspose = 8;

constexpr int64_t kPackedLookahead = 256;
constexpr int64_t kLookaheadBytesAlongRow = 256;

/// Columns of a block of b that one kernel can run through.
struct Panels {
  const void* data = nullptr;
  int64_t ld = 0;
  int64_t tile_stride = 0;
  int64_t lookahead = 0;
  int64_t columns = 0;
  const StripKernel* kernels = nullptr;  ///< By rows, less one.
};

/// The whole tiles as the first strip and the later ones read them, and the narrower one after.
struct BlockOfB {
  Panels first;
  Panels later;
  Panels tail;
};

class TilesPart : public BlockedPart {
 public:
  explicit TilesPart(const Part& part)
      : BlockedPart(part),
        typed_(part.kernels.of(part.dtype)),
        element_size_(size_of(part.dtype)),
        // The extra line keeps the rows of a strip in different cache sets.
        packed_lda_(round_up(plan_.kc, 32) + 16),
        strips_per_pack_(part.shape.transpose_a ? kStripsPerTranspose : 1) {
    const int64_t b_floats = plan_.kc * (plan_.pack_b == Packing::kNone ? plan_.nr : plan_.nc);
    const int64_t a_floats = plan_.pack_a ? strips_per_pack_ * plan_.mr * packed_lda_ : 0;
    scratch_ = Scratch(round_up(b_floats, 16) + a_floats);
    packed_b_ = scratch_.data();
    packed_a_ = packed_b_ + round_up(b_floats, 16);
  }

 private:
  const std::byte* b_at(const std::byte* b, int64_t depth, int64_t column) const {
    const MatmulShape& s = part_.shape;
    return b + (depth * s.b_depth_stride() + column * s.b_column_stride()) * element_size_;
  }

  const StripKernel* kernels_for(const StripTable& table, int64_t columns) const {
    const int64_t vectors =
        ceil_div(std::clamp<int64_t>(columns, 1, plan_.nr), part_.kernels.lanes);
    return table[vectors - 1].data();
  }

  Panels in_place(const std::byte* b, Range n, Range k, const StripTable& table) const {
    const bool one_panel = part_.shape.n <= plan_.nr;
    return {b_at(b, k.begin, n.begin),
            part_.shape.ldb(),
            plan_.nr,
            one_panel ? kPackedLookahead : kLookaheadBytesAlongRow / element_size_,
            n.size(),
            kernels_for(table, n.size())};
  }

  Panels packed(const float* data, Range n, Range k) const {
    return {data,
            plan_.nr,
            plan_.nr * k.size(),
            kPackedLookahead,
            n.size(),
            kernels_for(part_.kernels.of(DType::kFloat32).strips, n.size())};
  }

  Panels pack(const std::byte* b, Range n, Range k, float* to) const {
    const int64_t ldb = part_.shape.ldb();
    if (part_.shape.transpose_b) {
      for (int64_t column = n.begin; column < n.end; column += plan_.nr) {
        typed_.transpose(
            {b_at(b, k.begin, column), ldb, std::min(plan_.nr, n.end - column), k.size()},
            to + (column - n.begin) * k.size(), plan_.nr);
      }
    } else if (n.size() > 0) {
      typed_.pack_panels({b_at(b, k.begin, n.begin), ldb, k.size(), n.size()}, to, plan_.nr);
    }
    return packed(to, n, k);
  }

  BlockOfB prepare_b(const std::byte* b, Range n, Range k, int64_t first_rows) const {
    const Range whole{n.begin, n.end - n.size() % plan_.nr};
    const Range rest{whole.end, n.end};
    if (plan_.pack_b == Packing::kNone) {
      const Panels main = in_place(b, whole, k, typed_.strips);
      // A part of a vector cannot be read in place: the rest of it may lie past the end of b.
      const bool ragged = rest.size() % part_.kernels.lanes != 0;
      return {main, main,
              ragged ? pack(b, rest, k, packed_b_) : in_place(b, rest, k, typed_.strips)};
    }
    const Panels tail = pack(b, rest, k, packed_b_ + whole.size() * k.size());
    if (plan_.pack_b == Packing::kFused) {
      const Panels packing = in_place(b, whole, k, typed_.packing_strips);
      if (packing.kernels[first_rows - 1] != nullptr)
        return {packing, packed(packed_b_, whole, k), tail};
    }
    const Panels main = pack(b, whole, k, packed_b_);
    return {main, main, tail};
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

  void multiply_block(const Operands& operands, Range m, Range n, Range k) override {
    Strip strip = first_strip(operands, m, n, k);
    strip.packed_b = packed_b_;
    const auto run = [&](const Panels& panels, int64_t rows) {
      strip.b = panels.data;
      strip.ldb = panels.ld;
      strip.b_tile_stride = panels.tile_stride;
      strip.b_lookahead = panels.lookahead;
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
    const BlockOfB b = prepare_b(operands.b, n, k, top_of(1) - top_of(0));
    for (int64_t first = 0; first < strips; first += strips_per_pack_) {
      const int64_t end = std::min(strips, first + strips_per_pack_);
      prepare_a(operands.a, {top_of(first), top_of(end)}, k, strip);
      for (int64_t index = first; index < end; ++index) {
        const int64_t rows = short_height + (index < tall_strips ? 1 : 0);
        run(index == 0 ? b.first : b.later, rows);
        move_sums(strip, 0, b.first.columns);
        run(b.tail, rows);
        move_sums(strip, rows, -b.first.columns);
        strip.a += rows * strip.lda;
      }
    }
  }

  const TypedKernels& typed_;
  int64_t element_size_;
  int64_t packed_lda_;
  int64_t strips_per_pack_;
  Scratch scratch_;
  float* packed_b_;
  float* packed_a_;
};

}  // namespace

std::unique_ptr<PartKernel> make_tiles_kernel(const Part& part) {
  return std::make_unique<TilesPart>(part);
}

}  // namespace opgauge::cpu
