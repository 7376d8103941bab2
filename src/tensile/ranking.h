#pragma once

#include <cmath>
#include <span>
#include <string_view>
#include <vector>

#include "tensile/prior.h"

namespace opgauge::tensile {

struct Candidate {
  const TileShapes* tile;
  const Shape* shape;
  Estimate estimate;
  double score = -INFINITY;  ///< So it stays if the tile is oversize.
  Terms terms{};
  std::string_view removed_by;  ///< Empty if nothing did.
};

/// Of one size. A tie goes to the smaller tile.
inline bool ranks_before(const Candidate& a, const Candidate& b) {
  return a.score != b.score ? a.score > b.score : a.tile < b.tile;
}

/// Ranks the tiles of one problem type for any size.
class Ranker {
 public:
  Ranker(const Catalog& catalog, const Settings& settings, const Prior& prior);

  /// One candidate for each tile, in the catalogue's order. At least one is not removed.
  std::vector<Candidate> assess(const GemmSize& size) const;

  /// The best, as many as the cap allows; it marks the others as removed. A tile comes again,
  /// with other waves or another instruction, only if the settings allow fewer tiles than that.
  std::vector<Candidate> shortlist(const GemmSize& size, std::vector<Candidate>& assessed) const;

 private:
  void apply_thresholds(const TimeModel& model, std::vector<Candidate>& candidates) const;

  const Catalog& catalog_;
  const Settings& settings_;
  const Prior& prior_;
  std::vector<std::pair<TileTraits, double>> tiles_;  ///< With their weights.
};

/// Scores tiles for one kernel that serves all sizes.
class JointScores {
 public:
  void add(std::span<const Candidate> assessed, double weight);

  /// Gives each tile its mean score. It stays if any size kept it.
  void apply(std::span<Candidate> assessed) const;

 private:
  std::vector<double> sums_;
  std::vector<bool> is_kept_;
  double weight_ = 0;
};

}  // namespace opgauge::tensile
