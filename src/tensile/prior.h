#pragma once

#include <array>
#include <map>
#include <string>
#include <string_view>

#include "tensile/time_model.h"

namespace opgauge::tensile {

inline constexpr auto kTermNames = std::to_array<std::string_view>(
    {"slowdown", "slowdown_if_large", "padding_m", "padding_n", "idle", "split", "odd_m", "odd_n",
     "odd_contiguous", "odd_by_depth", "odd_by_bytes", "area_by_depth", "area_by_size",
     "extreme_by_bytes", "tall_if_contiguous"});

using Terms = std::array<float, kTermNames.size()>;

/// What is the same for every size. Pairs are along M, then N.
struct TileTraits {
  explicit TileTraits(MacroTile tile);

  MacroTile sides;
  std::array<float, 2> oddness;  ///< 0 for a power of two, which vector accesses suit best.
  std::array<float, 2> length;   ///< 0 for 128, and 1 more for each doubling.
};

/// What the prior looks at: the modelled time, and what the model leaves out.
class TermReader {
 public:
  TermReader(const Catalog& catalog, const GemmSize& size);

  /// `fastest` is the least time of any tile, in cycles.
  Terms terms_of(const TileTraits& tile, const Estimate& estimate, double fastest) const;

 private:
  GemmSize size_;
  std::array<bool, 2> is_k_major_;
  float largeness_;  ///< From 0 to 1, by the results for each CU.
  float depth_;      ///< Around 0 at K = 1024.
  float bytes_;      ///< 0 for 16-bit inputs.
};

/// A tile's score is the logarithm of its odds of winning, up to a constant for each size.
struct Prior {
  std::array<double, kTermNames.size()> term_weights{};
  std::map<MacroTile, double> tile_weights;
  double other_tile_weight = 0;

  double weight_of(MacroTile tile) const;
  double weight_of(const Terms& terms) const;
};

/// A file of scripts/fit_tensile_prior.py, or the built-in one if `path` is empty. Throws
/// InputError.
Prior read_prior(const std::string& path);

}  // namespace opgauge::tensile
