#include "measure/gate.h"

#include <algorithm>
#include <cmath>

namespace opgauge {
namespace {

/// Of both ends of an interval together. The looks take 1/2, 1/6, 1/12... of the rule's error at
/// the lower end, which sum to the whole of it.
double error_at(const GateRule& rule, int looks) {
  return rule.error ? 2 * *rule.error / ((looks + 1) * (looks + 2)) : kErrorPerLook;
}

}  // namespace

std::optional<GateFinding> find_slowdown(const Times& candidate, const Times& baseline,
                                         const GateRule& rule, int looks) {
  const std::optional<Speedup> speedup = paired_speedup(candidate, baseline, error_at(rule, looks));
  if (!speedup) return std::nullopt;
  GateFinding finding{
      .slowdown = 1 / speedup->estimate - 1,
      .low = 1 / speedup->high - 1,
      .high = 1 / speedup->low - 1,
      .detectable = (1 + rule.slowdown) * speedup->high / speedup->estimate - 1,
      .is_rechecked = rule.error.has_value(),
  };
  if (finding.low > rule.slowdown) finding.outcome = GateOutcome::kSlower;
  if (finding.high <= rule.slowdown) finding.outcome = GateOutcome::kPassed;
  return finding;
}

bool add_gate_findings(std::span<const Lane> lanes, const GateRule& rule, int looks,
                       CaseResult& result) {
  bool is_answered = true;
  for (size_t i = 1; i < lanes.size() && !lanes.front().fault(); ++i) {
    if (lanes[i].fault()) continue;
    const auto finding = find_slowdown(lanes[i].times(), lanes.front().times(), rule, looks);
    result.results[i].gate = finding;
    is_answered = is_answered && finding && finding->outcome != GateOutcome::kUnclear;
  }
  return is_answered;
}

bool has_enough_generations(std::span<const Lane> lanes, const GateRule& rule, int looks) {
  const auto generations = static_cast<double>(lanes.front().times().size());
  return !lanes.front().is_racing() || 2 * std::exp2(-generations) <= error_at(rule, looks);
}

}  // namespace opgauge
