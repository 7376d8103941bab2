#include "kernels/cpu/matmul/tiles.h"

#include <algorithm>

namespace opgauge::cpu {
namespace {

using Packing = MatmulPlan::Packing;

/// A transposed a is packed this many strips at a time, so that whole cache lines are read.
constexpr int64_t kStripsPerTranspose = 8;

constexpr int64_t kLookaheadBytesAlongRow = 256;

}  // namespace

TilesPart::TilesPart(const Part& part, bool keeps_sums)
    : BlockedPart(part, keeps_sums),
      typed_(part.kernels.of(part.dtype)),
      packed_lda_(padded_stride(plan().kc)),
      strips_per_pack_(part.shape.transpose_a ? kStripsPerTranspose : 1) {
  const int64_t b_size =
      round_up(plan().kc * (plan().pack_b == Packing::kNone ? plan().nr : plan().nc), 16);
  const int64_t a_size = plan().pack_a ? strips_per_pack_ * plan().mr * packed_lda_ : 0;
  scratch_ = Scratch(b_size + a_size, part.sums());
  packed_a_ = scratch_.at(b_size);
}

void TilesPart::pack_a(const void* a, Range m, Range k, void* to, int64_t ld) {
  const MatmulShape& s = part_.shape;
  const void* source = part_.a_at(a, m.begin, k.begin);
  if (s.transpose_a) {
    typed_.transpose({source, s.lda(), k.size(), m.size()}, to, ld);
  } else {
    typed_.widen({source, s.lda(), m.size(), k.size()}, to, ld);
  }
}

void TilesPart::pack_b(const void* b, Range n, Range k, void* to) {
  const int64_t ldb = part_.shape.ldb();
  const int64_t nr = plan().nr;
  const auto panel = [&](int64_t column) {
    return advanced(to, (column - n.begin) * k.size(), part_.sums());
  };
  if (part_.shape.transpose_b) {
    for (int64_t column = n.begin; column < n.end; column += nr) {
      typed_.transpose(
          {part_.b_at(b, k.begin, column), ldb, std::min(nr, n.end - column), k.size()},
          panel(column), panel_width(n.end - column));
    }
    return;
  }
  const int64_t rest = n.end - n.size() % nr;
  for (const Range columns : {Range{n.begin, rest}, Range{rest, n.end}}) {
    if (columns.size() == 0) continue;
    typed_.pack_panels({part_.b_at(b, k.begin, columns.begin), ldb, k.size(), columns.size()},
                       panel(columns.begin), panel_width(columns.size()));
  }
}

const StripKernel* TilesPart::kernels_for(const StripTable& table, int64_t columns) const {
  return table[ceil_div(std::clamp<int64_t>(columns, 1, plan().nr), typed_.lanes) - 1].data();
}

TilesPart::Panels TilesPart::in_place(const void* b, Range n, Range k,
                                      const StripTable& table) const {
  const bool one_panel = part_.shape.n <= plan().nr;
  return {part_.b_at(b, k.begin, n.begin),
          part_.shape.ldb(),
          plan().nr,
          one_panel ? kPackedLookahead : kLookaheadBytesAlongRow / size_of(part_.dtype),
          n.size(),
          kernels_for(table, n.size())};
}

TilesPart::Panels TilesPart::packed(const void* data, Range n, Range k) const {
  return {data,
          panel_width(n.size()),
          plan().nr * k.size(),
          kPackedLookahead,
          n.size(),
          kernels_for(part_.kernels.of(part_.sums()).packed_strips, n.size())};
}

TilesPart::BlockOfB TilesPart::prepare_b(const void* b, Range n, Range k, int64_t first_rows) {
  const Range whole{n.begin, n.end - n.size() % plan().nr};
  const Range rest{whole.end, n.end};
  if (plan().pack_b == Packing::kNone) {
    const Panels main = in_place(b, whole, k, typed_.strips);
    if (rest.size() % typed_.lanes == 0) return {main, main, in_place(b, rest, k, typed_.strips)};
    // A part of a vector cannot be read in place: the rest of it may lie past the end of b.
    pack_b(b, rest, k, scratch_.data());
    return {main, main, packed(scratch_.data(), rest, k)};
  }
  void* packed_rest = scratch_.at(whole.size() * k.size());
  const Panels main = packed(scratch_.data(), whole, k);
  const Panels tail = packed(packed_rest, rest, k);
  if (plan().pack_b == Packing::kFused) {
    const Panels packing = in_place(b, whole, k, typed_.packing_strips);
    if (packing.kernels[first_rows - 1] != nullptr) {
      if (rest.size() > 0) pack_b(b, rest, k, packed_rest);
      return {packing, main, tail};
    }
  }
  pack_b(b, n, k, scratch_.data());
  return {main, main, tail};
}

void TilesPart::prepare_a(const void* a, Range m, Range k, Strip& strip) {
  if (plan().pack_a) pack_a(a, m, k, packed_a_, packed_lda_);
  strip.a = plan().pack_a ? packed_a_ : part_.a_at(a, m.begin, k.begin);
  strip.lda = plan().pack_a ? packed_lda_ : part_.shape.lda();
}

void TilesPart::multiply_block(const Operands& operands, Range m, Range n, Range k) {
  Strip strip = first_strip(operands, m, n, k);
  strip.packed_b = scratch_.data();
  const auto run = [&](const Panels& panels, int64_t rows) {
    strip.b = panels.data;
    strip.ldb = panels.ld;
    strip.b_tile_stride = panels.tile_stride;
    strip.b_lookahead = panels.lookahead;
    strip.columns = panels.columns;
    if (panels.columns > 0) panels.kernels[rows - 1](strip);
  };

  // Strips differ by one row at most: a last one of a single row would leave the units idle.
  const int64_t strips = ceil_div(m.size(), plan().mr);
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
      strip.a = advanced(strip.a, rows * strip.lda, part_.sums());
    }
  }
}

std::unique_ptr<PartKernel> make_tiles_kernel(const Part& part) {
  return std::make_unique<TilesPart>(part);
}

}  // namespace opgauge::cpu
