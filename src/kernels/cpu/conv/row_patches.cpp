#include <vector>

#include "kernels/cpu/conv/patches.h"
#include "kernels/cpu/matmul/tiles.h"

namespace opgauge::cpu {
namespace {

class RowPatchPart : public TilesPart, public PatchPart {
 public:
  RowPatchPart(const Part& part, const ConvShape& shape)
      : TilesPart(part), s_(shape), walk_(s_, 0) {
    extent_ = tap_of(s_, s_.taps() - 1);
    extent_.offset += s_.c_per_group();
  }

  void multiply_at(int64_t first, const Operands& operands) override {
    first_ = first;
    multiply(operands);
  }

 private:
  void list_runs(Range k) {
    listed_ = k;
    runs_.clear();
    joined_runs_.clear();
    const int64_t channels = s_.c_per_group();
    for (int64_t p = k.begin; p < k.end; p += runs_.back().count) {
      PatchRun run{tap_of(s_, p / channels), std::min(k.end - p, channels - p % channels)};
      run.from.offset += p % channels;
      runs_.push_back(run);
      if (!joined_runs_.empty() &&
          joined_runs_.back().from.offset + joined_runs_.back().count == run.from.offset) {
        joined_runs_.back().count += run.count;
      } else {
        joined_runs_.push_back(run);
      }
    }
  }

  void pack_a(const void* x, Range m, Range k, void* to, int64_t ld) override {
    if (k != listed_) list_runs(k);
    std::array<PatchPoint, kMostTileRows> corners;
    if (m.begin != walk_.pixel()) walk_.go_to(m.begin);
    for (int64_t i = 0; i < m.size(); ++i) {
      corners[i] = walk_.next();
      corners[i].offset += first_;
    }
    typed_.gather_rows({source_of(x, s_), std::span(corners).first(m.size()), runs_, joined_runs_,
                        extent_, static_cast<float*>(to), ld});
  }

  ConvShape s_;
  CornerWalk walk_;
  PatchPoint extent_{};
  int64_t first_ = 0;
  Range listed_;
  std::vector<PatchRun> runs_;
  std::vector<PatchRun> joined_runs_;
};

}  // namespace

std::unique_ptr<PatchPart> make_row_patches(const Part& part, const ConvShape& shape) {
  return std::make_unique<RowPatchPart>(part, shape);
}

}  // namespace opgauge::cpu
