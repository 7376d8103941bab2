#include "model/tune_result.h"

#include <algorithm>
#include <cmath>

namespace opgauge {

double geometric_mean(const std::vector<double>& values) {
  if (values.size() == 1) return values.front();  // To the last digit.
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

std::optional<double> Measurement::time_ms() const {
  if (times_ms.empty()) return std::nullopt;
  return geometric_mean(times_ms);
}

const Finalist* TuneRun::finalist_for(std::optional<size_t> trial) const {
  const auto found = std::ranges::find(finalists, trial, &Finalist::trial);
  return trial && found != finalists.end() ? &*found : nullptr;
}

const Finalist* TuneRun::finalist_called(std::string_view label) const {
  const auto found = std::ranges::find(finalists, label, &Finalist::label);
  return found != finalists.end() ? &*found : nullptr;
}

const Measurement& TuneRun::best_measurement() const {
  const Finalist* finalist = finalist_for(best);
  return finalist != nullptr ? finalist->measurement : trials.at(best.value_or(0)).measurement;
}

std::vector<std::string> TuneRun::labels_tied_with_best() const {
  std::vector<std::string> labels;
  for (const Finalist& one : finalists) {
    if (one.ties_with_best) labels.push_back(one.label);
  }
  return labels;
}

std::optional<double> TuneRun::score() const {
  if (!optimum_ms || !best) return std::nullopt;
  return *optimum_ms / best_measurement().times_ms.at(0);
}

std::optional<double> TuneRun::rate(Metric metric, double time_ms) const {
  if (metric == Metric::kLatency || sizes.empty()) return std::nullopt;
  std::vector<double> work;
  work.reserve(sizes.size());
  for (const Size& size : sizes) {
    work.push_back(metric == Metric::kTflops ? size.flops * 1e-9 : size.bytes * 1e-6);
  }
  const double mean = geometric_mean(work);
  return mean > 0 ? std::optional(mean / time_ms) : std::nullopt;
}

bool TuneResult::has_fault() const {
  return std::ranges::any_of(runs, [](const TuneRun& run) {
    return !run.best && run.stop != StopReason::kDryRun && run.stop != StopReason::kInterrupted;
  });
}

}  // namespace opgauge
