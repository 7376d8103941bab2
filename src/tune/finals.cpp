#include "tune/finals.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "measure/statistics.h"

namespace opgauge::tune {
namespace {

constexpr size_t kChallengers = 4;

/// If all challengers fail, the next ones get their turn, so many times.
constexpr int kMostRaces = 3;

/// The trials that worked, the slowest first, without the default.
std::vector<size_t> waiting_list(const TuneRun& run, const FinalsPlan& plan) {
  std::vector<size_t> order;
  for (size_t i = 0; i < run.trials.size(); ++i) {
    const bool is_default = plan.default_entrant && plan.default_entrant->trial == i;
    if (run.trials[i].measurement.time_ms() && !is_default) order.push_back(i);
  }
  std::ranges::sort(order, std::greater(),
                    [&](size_t i) { return std::pair(run.trials[i].measurement.time_ms(), i); });
  return order;
}

std::vector<Finalist> line_up(const LiveSubject& subject, const FinalsPlan& plan,
                              const TuneRun& run, std::vector<size_t>& waiting) {
  std::vector<Finalist> entrants;
  if (plan.default_entrant) entrants.push_back(*plan.default_entrant);
  for (size_t count = 0; count < kChallengers && !waiting.empty(); ++count) {
    const size_t index = waiting.back();
    const Measurement& measurement = run.trials[index].measurement;
    const Seconds cost = subject.racing_cost(measurement) * (entrants.size() + 1);
    if (count > 0 && cost > plan.time_allowed.value_or(cost)) break;
    waiting.pop_back();
    entrants.push_back({fmt::format("trial {}", index + 1), index,
                        settings_of(run.parameters, run.trials[index].configuration)});
  }
  if (plan.stored_winner &&
      std::ranges::count(entrants, *plan.stored_winner, &Finalist::parameters) == 0) {
    entrants.push_back({.label = kStoredLabel, .parameters = *plan.stored_winner});
  }
  return entrants;
}

/// Its times, and its speed over the first entrant that is ok. Over several sizes that is a
/// geometric mean, whose interval takes all sizes at one end at once.
void take_result(std::span<const CaseResult> races, size_t index, Finalist& finalist) {
  std::vector<double>& estimates = finalist.speedups;
  std::vector<double> lows;
  std::vector<double> highs;
  for (const CaseResult& race : races) {
    const ImplementationResult& result = race.results[index];
    if (!result.timing) {
      finalist.measurement = {result.status, result.message};
      return;
    }
    finalist.note = result.message;
    finalist.measurement.times_ms.push_back(std::max(1e-9, result.timing->median.count() * 1e3));
    if (races.size() == 1 && result.throughput)
      finalist.roofline_percent = result.throughput->roofline_percent;
    if (!result.speedup || race.baseline != races.front().baseline) continue;
    estimates.push_back(result.speedup->estimate);
    lows.push_back(result.speedup->low);
    highs.push_back(result.speedup->high);
  }
  if (estimates.size() < races.size()) return;
  const double low = geometric_mean(lows);
  const double high = geometric_mean(highs);
  finalist.speedup = {geometric_mean(estimates), low, high, verdict_for(low, high)};
}

/// Null if no trial is left.
const Finalist* leader_of(const std::vector<Finalist>& finalists) {
  const Finalist* leader = nullptr;
  const auto merit = [](const Finalist& one) {
    return std::pair(one.speedup ? one.speedup->estimate : 0,
                     -one.measurement.time_ms().value_or(0));
  };
  for (const Finalist& one : finalists) {
    if (!one.trial || one.measurement.status != Status::kOk) continue;
    if (leader == nullptr || merit(one) > merit(*leader)) leader = &one;
  }
  return leader;
}

bool is_tie(std::span<const CaseResult> races, const std::vector<Finalist>& finalists, size_t one,
            size_t best) {
  const std::optional<Speedup>& mine = finalists[one].speedup;
  const std::optional<Speedup>& theirs = finalists[best].speedup;
  if (!mine || !theirs) return false;
  // The first has no interval of its own: the other's says it all.
  if (one == 0 || best == 0) {
    const Verdict verdict = one == 0 ? theirs->verdict : mine->verdict;
    return verdict == Verdict::kSame || verdict == Verdict::kUnclear;
  }
  if (races.size() > 1) return mine->high >= theirs->low && theirs->high >= mine->low;
  const auto place = [&](size_t i) { return races[0].results[i].rank.value_or(Rank{}).place; };
  return place(one) == place(best);
}

}  // namespace

void hold_finals(LiveSubject& subject, const FinalsPlan& plan, TuneRun& run) {
  std::vector<size_t> waiting = waiting_list(run, plan);
  std::vector<Finalist> failed;
  for (int attempt = 1;; ++attempt) {
    std::vector<Finalist> finalists = line_up(subject, plan, run, waiting);
    const std::vector<CaseResult> races = subject.race(finalists, plan.max_time);
    for (size_t i = 0; i < finalists.size(); ++i) take_result(races, i, finalists[i]);
    const auto challengers = std::span(finalists).subspan(plan.default_entrant ? 1 : 0);
    const auto works = [](const Finalist& one) { return one.trial && one.measurement.time_ms(); };
    if (std::ranges::none_of(challengers, works) && !waiting.empty() && attempt < kMostRaces) {
      std::ranges::copy_if(challengers, std::back_inserter(failed),
                           [](const Finalist& one) { return one.trial.has_value(); });
      continue;
    }

    const Finalist* best = leader_of(finalists);
    const bool has_default = plan.default_entrant && finalists[0].speedup;
    if (best != nullptr && has_default && finalists[0].trial &&
        best->speedup.value_or(Speedup{}).low <= 1) {
      best = finalists.data();
    }
    run.best = best != nullptr ? best->trial : std::nullopt;
    for (size_t i = 0; best != nullptr && i < finalists.size(); ++i) {
      finalists[i].ties_with_best =
          &finalists[i] != best && is_tie(races, finalists, i, best - finalists.data());
    }
    for (Finalist& one : finalists) {
      if (!has_default) one.speedup.reset();
    }
    run.finalists = std::move(finalists);
    run.finalists.insert(run.finalists.end(), failed.begin(), failed.end());
    return;
  }
}

}  // namespace opgauge::tune
