#include "report/gate_parts.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/compare_parts.h"
#include "report/numbers.h"

namespace opgauge {
namespace {

std::string percent_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string unclear_clause(const CompareResult& result, int64_t unclear) {
  std::optional<double> detectable;
  for (const CaseResult& one : result.cases) {
    for (const ImplementationResult& entry : one.results) {
      if (entry.gate && entry.gate->outcome == GateOutcome::kUnclear)
        detectable = std::max(detectable.value_or(0), entry.gate->detectable);
    }
  }
  std::string clause =
      fmt::format("{} unclear", unclear == 1 ? "1 is" : fmt::format("{} are", unclear));
  if (!detectable) return clause;
  return fmt::format("{}, where the noise would hide a slowdown of less than {}", clause,
                     percent_text(*detectable));
}

}  // namespace

std::string change_text(double slowdown) { return fmt::format("{:+.1f}%", 100 * slowdown); }

std::string gate_answer(const CompareResult& result) {
  if (!result.gate || !result.gate->options.slowdown) return "";
  const auto count = [&](GateOutcome outcome) -> int64_t {
    return std::ranges::count(result.cases, outcome, &CaseResult::gate_outcome);
  };
  const int64_t slower = count(GateOutcome::kSlower);
  const int64_t unclear = count(GateOutcome::kUnclear) + static_cast<int64_t>(result.cases_not_run);
  const std::string cases =
      count_text(static_cast<int64_t>(result.cases.size() + result.cases_not_run), "case");
  const std::string allowed =
      fmt::format("more than {:g}% slower", 100 * *result.gate->options.slowdown);
  const char* opening = result.trips_gate() || result.has_fault() ? "The gate fails"
                        : unclear > 0                             ? "The gate cannot tell"
                                                                  : "The gate passes";
  return fmt::format("{}: {} of {} {} {}{}{}.", opening,
                     slower == 0 ? "none" : std::to_string(slower), cases,
                     slower > 1 ? "are" : "is", slower == 0 && unclear > 0 ? "proven " : "",
                     allowed, unclear > 0 ? "; " + unclear_clause(result, unclear) : "");
}

std::string gate_objection(const CaseResult& one, const ImplementationResult& result) {
  if (!result.gate || result.gate->outcome == GateOutcome::kPassed) return "";
  const GateFinding& found = *result.gate;
  const std::string change =
      fmt::format("{} takes {} against {} ({} to {})", result.impl, change_text(found.slowdown),
                  one.baseline.value_or(""), change_text(found.low), change_text(found.high));
  if (found.outcome == GateOutcome::kSlower) return change + ", confirmed in fresh workers";
  return fmt::format("{}; the smallest slowdown that would have shown is {}", change,
                     percent_text(found.detectable));
}

std::string why_not_gated(const CaseResult& one) {
  if (std::ranges::any_of(one.results,
                          [](const ImplementationResult& entry) { return entry.gate.has_value(); }))
    return "";
  if (!one.results.empty() && one.results.front().status != Status::kOk) {
    return fmt::format("the baseline {} did not run ({})", one.results.front().impl,
                       name_of(one.results.front().status));
  }
  return "nothing could be timed against the baseline";
}

std::string excess_text(const CompareResult& result, const Gate::Excess& excess) {
  return fmt::format("Over the threshold of {}: {} takes {} for {}.",
                     format_time(result.gate.value_or(Gate{}).limit.value_or(Seconds(0))),
                     excess.impl, format_time(excess.time),
                     case_title(result.cases[excess.case_index]));
}

std::vector<std::string> gate_caveats(const CompareResult& result) {
  std::vector<std::string> lines;
  if (!result.gate) return lines;
  lines.reserve(result.gate->over.size());
  for (const Gate::Excess& excess : result.gate->over) lines.push_back(excess_text(result, excess));
  if (!result.gate->options.slowdown) return lines;
  for (const CaseResult& one : result.cases) {
    if (const std::string reason = why_not_gated(one); !reason.empty())
      lines.push_back(fmt::format("Unclear in {}: {}.", case_title(one), reason));
    for (const ImplementationResult& entry : one.results) {
      if (!entry.gate || entry.gate->outcome == GateOutcome::kPassed) continue;
      lines.push_back(fmt::format(
          "{} in {}: {}.", entry.gate->outcome == GateOutcome::kSlower ? "Slower" : "Unclear",
          case_title(one), gate_objection(one, entry)));
    }
  }
  return lines;
}

Grid::Cell gate_cell(GateOutcome outcome) {
  constexpr std::array kStyles{Style::kGood, Style::kBad, Style::kCaution};
  return {std::string(name_of(outcome)), kStyles[static_cast<size_t>(outcome)]};
}

}  // namespace opgauge
