#include "model/compare_result.h"

#include <algorithm>
#include <cmath>

namespace opgauge {
namespace {

GateOutcome worse_of(GateOutcome one, GateOutcome other) {
  return one == GateOutcome::kSlower || other == GateOutcome::kPassed ? one : other;
}

}  // namespace

std::string_view name_of(GateOutcome outcome) {
  return kGateOutcomeNames[static_cast<size_t>(outcome)];
}
std::string_view name_of(Pass pass) { return kPassNames[static_cast<size_t>(pass)]; }
std::string_view name_of(Status status) { return kStatusNames[static_cast<size_t>(status)]; }
std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }
std::string_view name_of(Timer timer) { return kTimerNames[static_cast<size_t>(timer)]; }
std::string_view name_of(Metric metric) { return kMetricNames[static_cast<size_t>(metric)]; }

const char* pass_ending(Pass pass) {
  return std::array{"", " backward", " forward and backward"}[static_cast<size_t>(pass)];
}

std::vector<const ImplementationResult*> CaseResult::by_rank() const {
  std::vector<const ImplementationResult*> ordered;
  ordered.reserve(results.size());
  for (const ImplementationResult& one : results) ordered.push_back(&one);
  std::ranges::sort(ordered, {}, [](const ImplementationResult* one) {
    return std::pair{one->rank && one->timing ? one->timing->median : Seconds::max(), one};
  });
  return ordered;
}

bool CaseResult::has_fault() const {
  return std::ranges::any_of(results, is_fault, &ImplementationResult::status);
}

std::string CaseResult::title() const {
  std::string text = op;
  for (const std::string& word : {shape, dtype}) text += (word.empty() ? "" : " ") + word;
  return text + pass_ending(pass);
}

GateOutcome CaseResult::gate_outcome() const {
  std::optional<GateOutcome> worst;
  for (const ImplementationResult& one : results) {
    if (one.gate) worst = worse_of(worst.value_or(GateOutcome::kPassed), one.gate->outcome);
  }
  return worst.value_or(GateOutcome::kUnclear);
}

std::string Candidate::name() const { return file.substr(file.rfind('/') + 1); }

void Candidate::fail(Status how, std::string why, std::string where) {
  status = how;
  message = std::move(why);
  failed_case = std::move(where);
  scores.clear();
}

double Candidate::speedup() const {
  double logs = 0;
  for (const Score& score : scores) logs += std::log(score.speedup);
  return scores.empty() ? 0 : std::exp(logs / static_cast<double>(scores.size()));
}

Seconds Candidate::time() const {
  Seconds sum{0};
  for (const Score& score : scores) sum += score.time;
  return sum;
}

std::vector<const Candidate*> Contest::leaderboard() const {
  std::vector<const Candidate*> board;
  for (const Candidate& one : candidates) {
    if (one.status == Status::kOk) board.push_back(&one);
  }
  std::ranges::sort(board, {}, [](const Candidate* one) {
    return std::tuple{!one->is_finalist, -one->speedup(), one};
  });
  return board;
}

bool CompareResult::has_fault() const {
  return std::ranges::any_of(cases, &CaseResult::has_fault) ||
         (contest && std::ranges::any_of(contest->candidates, is_fault, &Candidate::status));
}

GateOutcome CompareResult::gate_outcome() const {
  GateOutcome worst = cases_not_run > 0 ? GateOutcome::kUnclear : GateOutcome::kPassed;
  for (const CaseResult& one : cases) worst = worse_of(worst, one.gate_outcome());
  return worst;
}

bool CompareResult::trips_gate() const {
  if (!gate) return false;
  const GateOutcome outcome = gate->options.slowdown ? gate_outcome() : GateOutcome::kPassed;
  return !gate->over.empty() || outcome == GateOutcome::kSlower ||
         (outcome == GateOutcome::kUnclear && gate->options.fails_if_unclear);
}

}  // namespace opgauge
