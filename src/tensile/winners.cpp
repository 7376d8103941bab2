#include "tensile/winners.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/error.h"
#include "base/parallel.h"
#include "tensile/platform.h"
#include "tensile/ranking.h"

namespace opgauge::tensile {
namespace {

using Winner = TuningResults::Winner;

void rank_winner(Winner& winner, const Catalog& catalog, const Ranker& ranker) {
  const std::vector<Candidate> assessed = ranker.assess(winner.size);
  const auto own =
      std::ranges::find(assessed, winner.tile, [](const Candidate& one) { return one.tile->tile; });
  if (own == assessed.end()) {
    const auto cause = catalog.causes.find(winner.tile);
    winner.unranked_because = cause != catalog.causes.end() ? cause->second : "no such tile";
  } else if (!own->removed_by.empty()) {
    winner.unranked_because = own->removed_by;
  } else {
    winner.rank = 1 + std::ranges::count_if(assessed, [&](const Candidate& one) {
                    return one.removed_by.empty() && ranks_before(one, *own);
                  });
  }
}

/// Throws InputError if there is no ranking to stand in.
void rank_all(const std::vector<Winner*>& winners, Logic& logic, Settings settings,
              const Prior& prior) {
  if (!logic.gpu) throw InputError("unknown architecture");
  if (logic.names_compute_units) settings.compute_units = logic.gpu->compute_units;
  Warnings unused;
  const Platform platform =
      platform_for(*logic.gpu, std::array{Problem{logic.type}}, settings, unused);
  logic.library.compute_units = platform.gpu.compute_units;
  ProblemType type = logic.type;
  type.epilogue = {};  // It changes no rank.
  const Catalog catalog = catalog_of(type, platform, settings, unused);
  const Ranker ranker(catalog, settings, prior);
  parallel_for(std::ssize(winners), [&](int64_t i) { rank_winner(*winners[i], catalog, ranker); });
}

}  // namespace

void rank_winners(Logic& logic, Settings settings, const Prior& prior) {
  for (const bool stream_k : {false, true}) {
    std::vector<Winner*> winners;
    for (Winner& winner : logic.library.winners) {
      if ((winner.kernel && winner.kernel->stream_k != 0) == stream_k) winners.push_back(&winner);
    }
    settings.stream_k = stream_k;
    try {
      if (!winners.empty()) rank_all(winners, logic, settings, prior);
    } catch (const InputError& error) {
      for (Winner* winner : winners) winner->unranked_because = error.what();
    }
  }
}

TuningResults::Comparison compare_winners(const TuningResults::Library& before,
                                          const TuningResults::Library& after) {
  // A size that is listed twice has two leading dimensions; the rows are paired in order.
  std::multimap<GemmSize, const Winner*> later;
  for (const Winner& winner : after.winners) later.emplace(winner.size, &winner);
  TuningResults::Comparison comparison;
  double logarithms = 0;
  int timed = 0;
  for (const Winner& first : before.winners) {
    const auto match = later.lower_bound(first.size);
    if (match == later.end() || match->first != first.size) {
      ++comparison.only_before;
      continue;
    }
    const Winner& second = *match->second;
    later.erase(match);
    comparison.shared.push_back({first, second});
    comparison.same_tile += first.tile == second.tile ? 1 : 0;
    if (!first.gflops || !second.gflops) continue;
    const double speedup = *second.gflops / *first.gflops;
    if (!std::isnormal(speedup)) continue;
    comparison.shared.back().speedup = speedup;
    logarithms += std::log(speedup);
    ++timed;
  }
  comparison.only_after = std::ssize(later);
  if (timed > 0) comparison.speedup = std::exp(logarithms / timed);
  return comparison;
}

}  // namespace opgauge::tensile
