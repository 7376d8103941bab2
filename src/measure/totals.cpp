#include "measure/totals.h"

#include <algorithm>

#include "measure/statistics.h"

namespace opgauge {
namespace {

int64_t count_of(const CaseResult& one) { return one.part ? one.part->count : 1; }

const ImplementationResult* find(const CaseResult& one, const std::string& impl) {
  const auto found = std::ranges::find(one.results, impl, &ImplementationResult::impl);
  return found != one.results.end() ? &*found : nullptr;
}

/// Each case's paired speed-up, weighted by the baseline's time. Pairing holds only within a case,
/// so two totals of medians would compare worse. The interval takes all cases at one end at once.
std::optional<Speedup> total_speedup(std::span<const CaseResult> cases, const std::string& impl,
                                     const std::string& baseline) {
  if (impl == baseline) return Speedup{};
  double whole = 0;
  double likely = 0;
  double longest = 0;
  double shortest = 0;
  for (const CaseResult& one : cases) {
    const ImplementationResult* mine = find(one, impl);
    const ImplementationResult* theirs = find(one, baseline);
    if (mine == nullptr || theirs == nullptr || !mine->speedup || !theirs->speedup ||
        !theirs->timing) {
      return std::nullopt;
    }
    const double time = theirs->timing->median.count() * static_cast<double>(count_of(one));
    whole += time;
    likely += time * theirs->speedup->estimate / mine->speedup->estimate;
    longest += time * theirs->speedup->high / mine->speedup->low;
    shortest += time * theirs->speedup->low / mine->speedup->high;
  }
  if (whole == 0) return std::nullopt;
  return Speedup{whole / likely, whole / longest, whole / shortest,
                 verdict_for(whole / longest, whole / shortest)};
}

/// Returns the case's least time, if anything ran it.
std::optional<Seconds> add_case(const CaseResult& one, std::vector<SuiteTotal::Entry>& entries) {
  std::optional<Seconds> least;
  for (const ImplementationResult& result : one.results) {
    auto entry = std::ranges::find(entries, result.impl, &SuiteTotal::Entry::impl);
    if (entry == entries.end()) entry = entries.insert(entry, {result.impl});
    if (!result.timing) continue;
    const Seconds time = result.timing->median * count_of(one);
    ++entry->cases_ok;
    entry->time = entry->time.value_or(Seconds(0)) + time;
    least = std::min(least.value_or(time), time);
  }
  return least;
}

void find_excesses(std::span<const CaseResult> cases, Gate& gate) {
  gate.over.clear();
  for (size_t i = 0; gate.limit && i < cases.size(); ++i) {
    for (const ImplementationResult& entry : cases[i].results) {
      if (entry.timing && entry.timing->median > *gate.limit)
        gate.over.push_back({i, entry.impl, entry.timing->median});
    }
  }
}

}  // namespace

void sum_up(CompareResult& result, std::span<const int64_t> in_total) {
  const std::span<const CaseResult> cases = result.cases;
  if (result.gate) find_excesses(cases, *result.gate);
  result.totals.clear();
  if (result.timing.check_only || result.projection) return;
  for (size_t first = 0, end = 0; first < cases.size() && cases[first].part; first = end) {
    while (end < cases.size() && in_total[end] == in_total[first]) ++end;
    result.totals.push_back(total_of(cases.subspan(first, end - first)));
  }
}

std::optional<Projection::Winner> winner_of(const CaseResult& result) {
  const ImplementationResult* incumbent = find(result, "torch");
  if (incumbent == nullptr || !incumbent->timing)
    incumbent = find(result, result.baseline.value_or(""));
  if (incumbent == nullptr || !incumbent->timing) return std::nullopt;
  Projection::Winner winner{.impl = incumbent->impl,
                            .parameters = incumbent->parameters,
                            .baseline = incumbent->impl,
                            .baseline_time = incumbent->timing->median};
  for (const ImplementationResult& one : result.results) {
    if (!one.speedup || !incumbent->speedup) continue;
    const double speedup = one.speedup->estimate / incumbent->speedup->estimate;
    const double low = one.speedup->low / incumbent->speedup->high;
    const double high = one.speedup->high / incumbent->speedup->low;
    if (verdict_for(low, high) != Verdict::kFaster || speedup <= winner.speedup) continue;
    winner = {one.impl, "",  one.parameters, winner.baseline,
              speedup,  low, high,           winner.baseline_time};
  }
  return winner;
}

SuiteTotal total_of(std::span<const CaseResult> cases) {
  SuiteTotal total{.dtype = cases.front().dtype,
                   .cases = cases.size(),
                   .best_time = Seconds(0),
                   .pass = cases.front().pass};
  for (const CaseResult& one : cases) {
    total.calls += count_of(one);
    if (one.dtype != total.dtype) total.dtype.reset();
    const auto least = add_case(one, total.entries);
    total.best_time =
        least && total.best_time ? std::optional(*total.best_time + *least) : std::nullopt;
  }
  for (SuiteTotal::Entry& entry : total.entries) {
    if (entry.cases_ok < total.cases) {
      entry.time.reset();
      continue;
    }
    if (!total.baseline) total.baseline = entry.impl;
    entry.speedup = total_speedup(cases, entry.impl, *total.baseline);
  }
  return total;
}

}  // namespace opgauge
