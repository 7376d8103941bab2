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

}  // namespace

SuiteTotal total_of(std::span<const CaseResult> cases) {
  SuiteTotal total{.dtype = cases.front().dtype, .cases = cases.size(), .best_time = Seconds(0)};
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
