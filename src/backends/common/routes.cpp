#include "backends/common/routes.h"

#include <algorithm>

#include "backends/common/call.h"
#include "base/text.h"

namespace opgauge::backend {
namespace {

struct Candidate {
  std::string name;
  std::unique_ptr<Runner> runner;
  Seconds best = Seconds::max();
};

using Timing = std::function<Seconds(Runner&, const opgauge_call&)>;

/// Alternates the candidates and keeps the best time of each. Clear losers leave early.
void keep_fastest(std::vector<Candidate>& candidates, const opgauge_call& call,
                  const Timing& time) {
  constexpr int kMostRounds = 20;
  constexpr Seconds kBudget{0.3};
  const Seconds deadline = monotonic_time() + kBudget;
  for (int round = 1; round <= kMostRounds && candidates.size() > 1; ++round) {
    for (Candidate& one : candidates) one.best = std::min(one.best, time(*one.runner, call));
    std::ranges::sort(candidates, {}, &Candidate::best);
    const Seconds best = candidates.front().best;
    // First calls pay for set-up, which only a long call outweighs.
    if (round == 1 && best < Seconds(1)) continue;
    if (monotonic_time() > deadline) break;
    if (round > 3)
      std::erase_if(candidates, [&](const Candidate& one) { return one.best > 2 * best; });
  }
}

}  // namespace

Seconds time_briefly(Runner& runner, const opgauge_call& call) {
  constexpr Seconds kLeast{200e-6};
  const Seconds start = monotonic_time();
  for (int calls = 1;; calls *= 2) {
    for (int i = 0; i < calls; ++i) runner.run(call);
    const Seconds elapsed = monotonic_time() - start;
    if (elapsed >= kLeast) return elapsed / (2 * calls - 1);
  }
}

std::unique_ptr<Runner> fastest_route(const std::vector<Route>& routes, const opgauge_call& call,
                                      const Timing& time) {
  SettingsReader reader(parameters_of(call));
  const auto chosen = reader.choice("route", names_of(routes));
  reader.reject_unknown("parameter");
  const std::string wanted = chosen ? routes[*chosen].name : call.memo;

  std::vector<Candidate> candidates;
  std::string obstacle;
  for (const Route& route : routes) {
    if (!wanted.empty() && route.name != wanted) continue;
    try {
      candidates.push_back({route.name, route.prepare(call)});
    } catch (const Unsupported& reason) {
      obstacle = reason.what();
    }
  }
  if (candidates.empty()) throw Unsupported(obstacle);
  keep_fastest(candidates, call, time);
  call.memo[candidates.front().name.copy(call.memo, OPGAUGE_TEXT_SIZE - 1)] = '\0';
  return std::move(candidates.front().runner);
}

}  // namespace opgauge::backend
