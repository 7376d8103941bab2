#include "tensile/ranking.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"

namespace opgauge::tensile {
namespace {

bool is_kept(const Candidate& candidate) { return candidate.removed_by.empty(); }

/// Unless that would leave none.
template <typename Test>
void remove_where(std::vector<Candidate>& candidates, std::string_view cause, const Test& test) {
  const auto stays = [&](const Candidate& one) { return is_kept(one) && !test(one); };
  if (std::ranges::none_of(candidates, stays)) return;
  for (Candidate& one : candidates) {
    if (is_kept(one) && test(one)) one.removed_by = cause;
  }
}

template <typename Measure>
double highest(const std::vector<Candidate>& candidates, const Measure& measure) {
  double most = 0;
  for (const Candidate& one : candidates) {
    if (is_kept(one)) most = std::max(most, measure(one));
  }
  return most;
}

/// Waves come in fours, so a winner may overhang one side fourfold; hardly ever more, or both.
bool is_oversize(MacroTile tile, const GemmSize& size) {
  const int64_t m = round_up(size.m, 16);
  const int64_t n = round_up(size.n, 16);
  return tile.m > 4 * m || tile.n > 4 * n || (tile.m >= 2 * m && tile.n >= 2 * n);
}

}  // namespace

Ranker::Ranker(const Catalog& catalog, const Settings& settings, const Prior& prior)
    : catalog_(catalog), settings_(settings), prior_(prior) {
  for (const TileShapes& one : catalog.tiles) {
    tiles_.emplace_back(TileTraits(one.tile), prior.weight_of(one.tile));
  }
}

std::vector<Candidate> Ranker::assess(const GemmSize& size) const {
  std::vector<Candidate> candidates;
  candidates.reserve(catalog_.tiles.size());
  for (const TileShapes& tile : catalog_.tiles) candidates.push_back({&tile, tile.shapes.data()});
  remove_where(candidates, "oversize",
               [&](const Candidate& one) { return is_oversize(one.tile->tile, size); });

  // A kernel for all sizes needs a score even where it is oversize.
  const auto is_scored = [&](const Candidate& one) {
    return is_kept(one) || settings_.seeks_one_kernel;
  };
  const TimeModel model(catalog_, settings_, size);
  double fastest = INFINITY;
  for (Candidate& one : candidates) {
    if (!is_scored(one)) continue;
    one.estimate = model.fastest(*one.shape);
    fastest = std::min(fastest, one.estimate.cycles);
  }
  const TermReader reader(catalog_, size);
  for (size_t i = 0; i < candidates.size(); ++i) {
    Candidate& one = candidates[i];
    if (!is_scored(one)) continue;
    one.terms = reader.terms_of(tiles_[i].first, one.estimate, fastest);
    one.score = tiles_[i].second + prior_.weight_of(one.terms);
  }
  apply_thresholds(model, candidates);
  return candidates;
}

void Ranker::apply_thresholds(const TimeModel& model, std::vector<Candidate>& candidates) const {
  const auto fill = [](const Candidate& one) { return one.estimate.tiles_per_cu; };
  const double fullest = highest(candidates, fill);
  const double least_fill = fullest > 1
                                ? settings_.least_tiles_per_cu.value_or(0)
                                : settings_.least_share_of_small_tiles.value_or(0) * fullest;
  remove_where(candidates, fullest > 1 ? "TILETHRESHOLD" : "TILETHRESHOLDSMALL",
               [&](const Candidate& one) { return fill(one) < least_fill; });

  if (!settings_.least_share_of_granularity) return;
  const auto granularity = [&](const Candidate& one) {
    return model.granularity(*one.shape, one.estimate);
  };
  const double least_granularity =
      *settings_.least_share_of_granularity * highest(candidates, granularity);
  remove_where(candidates, "GRANTHRESHOLD",
               [&](const Candidate& one) { return granularity(one) < least_granularity; });
}

std::vector<Candidate> Ranker::shortlist(const GemmSize& size,
                                         std::vector<Candidate>& assessed) const {
  std::vector<Candidate*> kept;
  for (Candidate& one : assessed) {
    if (is_kept(one)) kept.push_back(&one);
  }
  const auto cap = static_cast<size_t>(settings_.candidates_per_size);
  const size_t tiles = std::min(cap, kept.size());
  std::ranges::partial_sort(kept, kept.begin() + tiles, [](const Candidate* a, const Candidate* b) {
    return ranks_before(*a, *b);
  });
  std::vector<Candidate> list;
  for (size_t i = 0; i < kept.size(); ++i) {
    if (i < tiles) list.push_back(*kept[i]);
    if (i >= tiles) kept[i]->removed_by = "MAX_NUM_MI_PER_SIZE";
  }
  if (catalog_.tiles.size() >= cap) return list;

  const TimeModel model(catalog_, settings_, size);
  for (size_t choice = 1, before = 0; list.size() > before && list.size() < cap; ++choice) {
    before = list.size();
    for (size_t i = 0; i < tiles && list.size() < cap; ++i) {
      Candidate other = list[i];
      if (choice >= other.tile->shapes.size()) continue;
      other.shape = &other.tile->shapes[choice];
      other.estimate = model.fastest(*other.shape);

      other.score = std::min(other.score, list.back().score);
      list.push_back(other);
    }
  }
  return list;
}

void JointScores::add(std::span<const Candidate> assessed, double weight) {
  sums_.resize(assessed.size());
  is_kept_.resize(assessed.size());
  weight_ += weight;
  for (size_t i = 0; i < assessed.size(); ++i) {
    sums_[i] += weight * assessed[i].score;
    if (is_kept(assessed[i])) is_kept_[i] = true;
  }
}

void JointScores::apply(std::span<Candidate> assessed) const {
  for (size_t i = 0; i < assessed.size(); ++i) {
    assessed[i].score = sums_[i] / weight_;
    if (is_kept_[i]) assessed[i].removed_by = {};
  }
}

}  // namespace opgauge::tensile
