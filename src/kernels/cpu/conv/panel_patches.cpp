#include <vector>

#include "kernels/cpu/conv/patches.h"
#include "kernels/cpu/matmul/tiles.h"

namespace opgauge::cpu {
namespace {

class PanelPatchPart : public TilesPart, public PatchPart {
 public:
  PanelPatchPart(const Part& part, const ConvShape& shape)
      : TilesPart(part, part.shape.n > shape.out_plane()), s_(shape) {
    for (int64_t tap = 0; tap < s_.taps(); ++tap) taps_.push_back(tap_of(s_, tap));
  }

  void multiply_at(int64_t first, const Operands& operands) override {
    first_channel_ = first / s_.plane();
    multiply(operands);
  }

 private:
  void list_pieces(Range n) {
    constexpr uint32_t kFarOutside = 1U << 31;
    listed_ = n;
    pieces_.clear();
    CornerWalk walk(s_, n.begin);
    for (int64_t first = 0; first < n.size(); first += typed_.lanes) {
      const int64_t start = first - first % plan().nr;
      for (int64_t lane = 0; lane < std::min(typed_.lanes, n.size() - first); ++lane) {
        const PatchPoint corner = walk.next();
        const int64_t offset = corner.offset - lane * s_.w.stride;
        if (lane == 0 || offset != pieces_.back().offset) {
          pieces_.push_back({{},
                             {},
                             offset,
                             start,
                             panel_width(n.size() - start),
                             first - start,
                             lane > 0,
                             false});
          pieces_.back().rows.fill(kFarOutside);
        }
        pieces_.back().rows[lane] = corner.row;
        pieces_.back().columns[lane] = corner.column;
      }
    }
    if (s_.c_per_group() % kChannelsAtOnce == 0) return;  // Only a remainder asks.
    for (PatchLanes& piece : pieces_) piece.is_unpadded = is_unpadded(piece);
  }

  bool is_unpadded(const PatchLanes& piece) const {
    // Unsigned, so a corner before the input's start lies far past its end.
    for (int64_t lane = 0; lane < typed_.lanes; ++lane) {
      if (int64_t{piece.rows[lane]} + taps_.back().row >= s_.h.size ||
          int64_t{piece.columns[lane]} + taps_.back().column >= s_.w.size) {
        return false;
      }
    }
    return true;
  }

  void pack_b(const void* x, Range n, Range k, void* to) override {
    if (n != listed_) list_pieces(n);
    typed_.gather_panels({source_of(x, s_), pieces_, taps_, s_.w.stride,
                          first_channel_ + k.begin / s_.taps(), k.size() / s_.taps(),
                          static_cast<float*>(to)});
  }

  /// Each image's columns of the block go to that image's planes.
  void finish_block(const Operands& operands, Range m, Range n, const Block& sums) override {
    const int64_t plane = s_.out_plane();
    for (int64_t column = n.begin, count = 0; column < n.end; column += count) {
      count = std::min(n.end - column, plane - column % plane);
      for (int64_t row = 0; row < m.size(); ++row) {
        const int64_t offset =
            s_.offset(column / plane, m.begin + row, column % plane, s_.k, plane);
        typed_.narrow(static_cast<const float*>(sums.data) + row * sums.ld + column - n.begin,
                      advanced(operands.c, offset, operands.c_type), count);
      }
    }
  }

  ConvShape s_;
  int64_t first_channel_ = 0;
  std::vector<PatchPoint> taps_;
  Range listed_;
  std::vector<PatchLanes> pieces_;
};

}  // namespace

std::unique_ptr<PatchPart> make_panel_patches(const Part& part, const ConvShape& shape) {
  return std::make_unique<PanelPatchPart>(part, shape);
}

}  // namespace opgauge::cpu
