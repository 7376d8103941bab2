#include "model/compare_result.h"

#include <algorithm>

namespace opgauge {

std::string_view name_of(Status status) { return kStatusNames[static_cast<size_t>(status)]; }
std::string_view name_of(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }
std::string_view name_of(Timer timer) { return kTimerNames[static_cast<size_t>(timer)]; }
std::string_view name_of(Metric metric) { return kMetricNames[static_cast<size_t>(metric)]; }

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

bool CompareResult::has_fault() const { return std::ranges::any_of(cases, &CaseResult::has_fault); }

}  // namespace opgauge
