#include "profile/ascend/metrics.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/rounding.h"

namespace opgauge::ascend {
namespace {

using enum MetricKind;

double thousandths(double value) { return std::round(1000 * value) / 1000; }
double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// A custom or an unknown group is shown as raw counts.
std::vector<MetricDefinition> definitions_for(const std::string& group,
                                              const std::vector<uint32_t>& events, int chip) {
  std::vector<MetricDefinition> metrics = metrics_of(group, chip);
  if (!metrics.empty()) return metrics;
  for (auto at = events.begin(); at != events.end(); ++at) {
    const uint32_t event = *at;
    if (std::find(events.begin(), at, event) != at) continue;
    metrics.push_back(
        {fmt::format("r{:x}", event), kCount, fmt::format("{:x}", event), true, true});
  }
  return metrics;
}

}  // namespace

Metrics::Metrics(const Device& device) : device_(device) {
  if (device.counters.empty()) return;
  if (kTwoSidedChips.has(device.folder.chip)) {
    add_side("aic_", false);
    add_side("aiv_", true);
  } else {
    add_side("", !kStarsChips.has(device.folder.chip) && device.counters[0].is_vector);
  }
  for (const std::string pipe : {"vec", "mac", "mte2"}) {
    if (const auto column = column_named({pipe + "_ratio", pipe + "_exe_ratio"}))
      bound_from_.push_back(*column);
  }
  if (bound_from_.size() < 3) bound_from_.clear();
  if (!bound_from_.empty()) columns_.push_back({"memory_bound"});
  mac_ratio_ = column_named({"mac_ratio", "aic_mac_ratio"});
  if (mac_ratio_) columns_.push_back({"cube_utilization(%)"});
  values_.resize(columns_.size());
}

void Metrics::add_side(const std::string& prefix, bool is_vector) {
  const Folder& folder = device_.folder;
  Side& side = sides_.emplace_back(Side{is_vector, columns_.size()});
  columns_.push_back({is_vector ? "aiv_time(us)" : "aicore_time(us)"});
  columns_.push_back({prefix + "total_cycles", true});
  const auto events =
      events_in(folder.setting({is_vector ? "aiv_profiling_events" : "ai_core_profiling_events"}));
  const std::string group = folder.setting({is_vector ? "aiv_metrics" : "ai_core_metrics"});
  for (const MetricDefinition& metric : definitions_for(group, events, folder.chip)) {
    if (!prefix.empty() && !(is_vector ? metric.is_on_vector : metric.is_on_cube)) continue;
    side.metrics.push_back({metric.kind, Formula::over(events, metric.formula)});
    if (metric.kind == kPipe)
      columns_.push_back({prefix + metric.name + "_time(us)", false, metric.is_hidden});
    const char* unit = metric.kind == kPipe || metric.kind == kRatio ? "_ratio"
                       : metric.kind == kBandwidth                   ? "(GB/s)"
                                                                     : "";
    columns_.push_back({prefix + metric.name + unit, metric.kind == kCount, metric.is_hidden});
  }
}

std::optional<size_t> Metrics::column_named(std::initializer_list<std::string_view> titles) const {
  const auto found = std::ranges::find_first_of(columns_, titles, {}, &Column::title);
  return found != columns_.end() ? std::optional<size_t>(found - columns_.begin()) : std::nullopt;
}

double Metrics::core_micros(const Side& side, const CounterRecord& record, const Reading& reading,
                            uint32_t blocks) const {
  const Folder& folder = device_.folder;
  if (kLongIdChips.has(folder.chip)) return round_to(reading.micros, 100);
  double mhz = folder.core_mhz;
  const Levels& clock = device_.core_clock;
  const auto after = std::ranges::upper_bound(clock, record.end, {}, &Levels::value_type::first);
  if (after != clock.begin() && kStarsChips.has(folder.chip)) mhz = (after - 1)->second;
  const double cores = side.is_vector ? folder.vector_cores : folder.cube_cores;
  if (blocks == 0 || mhz == 0 || cores == 0) return 0;
  const double micros = reading.cycles * 1e6 / (mhz * 1e6) / blocks * std::ceil(blocks / cores);
  return folder.chip == 0 ? micros : round_to(micros, 100);
}

void Metrics::fill(const Side& side, const Reading& reading, double micros) {
  const double seconds = device_.folder.chip == 0
                             ? micros / 1e6
                             : share(reading.cycles, device_.folder.core_mhz * 1e6);
  double* value = &values_[side.first_column];
  *value++ = thousandths(micros);
  *value++ = reading.cycles;
  for (const Metric& metric : side.metrics) {
    double result = metric.formula ? (*metric.formula)(reading.counts) : NAN;
    if (metric.formula && (metric.kind == kPipe || metric.kind == kRatio))
      result = share(result, reading.cycles);
    if (metric.formula && metric.kind == kBandwidth) result = share(result, seconds) / 0x1p33;
    if (metric.kind == kPipe) *value++ = thousandths(result * micros);
    *value++ = thousandths(result);
  }
}

/// As in msprof, both take the ratios as they are printed.
void Metrics::derive(const DeviceTask& task) {
  if (!bound_from_.empty()) {
    const double busiest = std::max(values_[bound_from_[0]], values_[bound_from_[1]]);
    values_[values_.size() - (mac_ratio_ ? 2 : 1)] =
        round_to(share(values_[bound_from_[2]], busiest), 1000);
  }
  if (!mac_ratio_) return;
  // A mixed kernel at level 0 follows the installed product, the only one to keep its counters.
  const bool is_as_installed = task.context == 0 && task.op->core == 0;
  const double micros =
      is_as_installed ? (std::floor(task.end) - std::floor(task.start)) / 1000 : task.micros();
  const double room = device_.folder.core_mhz * device_.folder.cube_cores * micros;
  const bool is_given = is_as_installed || values_[*mac_ratio_] > 0;
  values_.back() = is_given ? round_to(100 * share(values_[1], room), 1000) : 0;
}

std::span<const double> Metrics::of(const SummaryRow& row) {
  if (row.task == nullptr || row.task->counters == kNone) {
    std::ranges::fill(values_, NAN);
    return values_;
  }
  const CounterRecord& record = device_.counters[row.task->counters];
  const Blocks blocks = device_.blocks_of(*row.task);
  for (const Side& side : sides_) {
    if (sides_.size() == 1 || side.is_vector == record.is_vector) {
      const uint32_t count = device_.folder.chip == 0 ? record.blocks : blocks.main;
      fill(side, record.reading, core_micros(side, record, record.reading, count));
    } else if (record.other != kNone && (blocks.mix > 0 || kLongIdChips.has(device_.folder.chip))) {
      const Reading& other = device_.other_readings[record.other];
      fill(side, other, core_micros(side, record, other, blocks.mix));
    } else {
      fill(side, {}, 0);
    }
  }
  derive(*row.task);
  for (size_t i = 0; i < values_.size(); ++i) {
    if (columns_[i].is_hidden) values_[i] = NAN;
  }
  return values_;
}

}  // namespace opgauge::ascend
