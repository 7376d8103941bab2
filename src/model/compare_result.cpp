#include "model/compare_result.h"

#include <algorithm>
#include <array>

namespace opgauge {

std::string_view name_of(Status status) {
  constexpr std::array kNames{"ok", "wrong", "crashed", "timeout", "failed", "unsupported"};
  return kNames[static_cast<size_t>(status)];
}

std::string_view name_of(Verdict verdict) {
  constexpr std::array kNames{"faster", "slower", "same", "unclear"};
  return kNames[static_cast<size_t>(verdict)];
}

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
