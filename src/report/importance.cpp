#include "report/importance.h"

#include <algorithm>
#include <cmath>

namespace opgauge {

std::vector<double> importance_of_parameters(const TuneRun& run) {
  std::vector<std::pair<const Configuration*, double>> logs;
  double sum = 0;
  for (const TuneTrial& trial : run.trials) {
    const double time = trial.measurement.time_ms().value_or(0);
    if (time > 0) sum += logs.emplace_back(&trial.configuration, std::log(time)).second;
  }
  const auto count = static_cast<double>(logs.size());
  double total = 0;
  for (auto& [configuration, value] : logs) {
    value -= sum / count;
    total += value * value;
  }
  std::vector<double> shares(run.parameters.size());
  for (size_t i = 0; i < shares.size() && total > 0; ++i) {
    std::map<uint16_t, std::pair<double, double>> by_value;
    for (const auto& [configuration, value] : logs) {
      by_value[(*configuration)[i]].first += value;
      by_value[(*configuration)[i]].second += 1;
    }
    double between = 0;
    for (const auto& [value, group] : by_value) between += group.first * group.first / group.second;
    const auto groups = static_cast<double>(by_value.size());
    if (groups >= count) continue;
    const double within = (total - between) / (count - groups);
    shares[i] = std::clamp((between - (groups - 1) * within) / (total + within), 0.0, 1.0);
  }
  return shares;
}

}  // namespace opgauge
