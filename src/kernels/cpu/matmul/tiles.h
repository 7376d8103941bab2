#pragma once

#include "kernels/cpu/matmul/blocked.h"

namespace opgauge::cpu {

/// Outer products into register tiles. A subclass can make up either operand as it is packed.
class TilesPart : public BlockedPart {
 public:
  explicit TilesPart(const Part& part, bool keeps_sums = false);

 protected:
  /// Leaves these rows of a, widened, `ld` apart.
  virtual void pack_a(const void* a, Range m, Range k, void* to, int64_t ld);

  /// Leaves these columns of b, widened, in panels of `panel_width`.
  virtual void pack_b(const void* b, Range n, Range k, void* to);

  /// A tile; or for the last few columns, as many vectors as they need.
  int64_t panel_width(int64_t columns_left) const {
    return std::min(plan().nr, round_up(columns_left, typed_.lanes));
  }

  const TypedKernels& typed_;

 private:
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

  const StripKernel* kernels_for(const StripTable& table, int64_t columns) const;
  Panels in_place(const void* b, Range n, Range k, const StripTable& table) const;
  Panels packed(const void* data, Range n, Range k) const;
  BlockOfB prepare_b(const void* b, Range n, Range k, int64_t first_rows);
  void prepare_a(const void* a, Range m, Range k, Strip& strip);
  void multiply_block(const Operands& operands, Range m, Range n, Range k) final;

  int64_t packed_lda_;
  int64_t strips_per_pack_;
  Scratch scratch_;  ///< The packed block of b, and after it the strips of a.
  void* packed_a_;
};

}  // namespace opgauge::cpu
