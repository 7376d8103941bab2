#include "measure/metering.h"

#include <algorithm>
#include <numeric>
#include <thread>

#include "base/interrupt.h"

namespace opgauge {
namespace {

/// Samples a meter from a thread of its own.
class Watch {
 public:
  explicit Watch(const Meter& meter) : meter_(meter) {}

  void start() {
    thread_ = std::jthread([this](const std::stop_token& stop) {
      try {
        for (take(); !stop.stop_requested(); take()) sleep_for(Seconds(0.05));
      } catch (const Interrupted&) {
        return;  // The main thread learns of it too.
      }
    });
  }

  void stop() { thread_ = {}; }

  Measured watts() const {
    const std::optional<double> first = samples_.front().joules;
    const std::optional<double> last = samples_.back().joules;
    if (!first || !last || *last <= *first) return settled(&MeterSample::watts);
    return {(*last - *first) / (times_.back() - times_.front()).count()};
  }

  /// The mean of the later samples: the first ones still average in the idle time before.
  Measured settled(Measured MeterSample::* counter) const {
    std::vector<double> values;
    for (const MeterSample& sample : std::span(samples_).subspan(samples_.size() / 2)) {
      if (const std::optional<double> value = (sample.*counter).value) values.push_back(*value);
    }
    if (values.empty()) return Measured::absent((samples_.back().*counter).reason);
    return {std::accumulate(values.begin(), values.end(), 0.0) /
            static_cast<double>(values.size())};
  }

 private:
  void take() {
    samples_.push_back(meter_());
    times_.push_back(monotonic_time());
  }

  const Meter& meter_;
  std::vector<MeterSample> samples_;
  std::vector<Seconds> times_;
  std::jthread thread_;
};

bool takes_time(Gauge gauge, const MeterSample& idle) {
  if (gauge == Gauge::kPower) return idle.watts.value || idle.joules;
  if (gauge == Gauge::kNpuBusy || gauge == Gauge::kGpuBusy)
    return idle.busy_percent.value.has_value();
  return gauge == Gauge::kCpuBusy;
}

}  // namespace

std::vector<Reading> take_readings(const Metering& metering, Lane& lane, const CaseResult& result,
                                   const Timing& timing, int threads) {
  std::vector<Gauge> gauges = metering.gauges;
  std::ranges::sort(gauges);
  gauges.erase(std::ranges::unique(gauges).begin(), gauges.end());

  Watch watch(metering.meter);
  std::optional<Usage> usage;
  if (gauges.back() > Gauge::kThroughput) {
    const MeterSample idle = metering.meter();
    const bool lasts =
        std::ranges::any_of(gauges, [&](Gauge one) { return takes_time(one, idle); });
    usage = lane.run_sustained(lasts ? metering.duration : Seconds(0), [&] { watch.start(); });
    watch.stop();
    throw_if_interrupted();
    if (!usage) return {};
  }

  const auto measure = [&](Gauge gauge) -> Measured {
    const double seconds = timing.median.count();
    const Usage used = usage.value_or(Usage{});
    if (gauge == Gauge::kTime) return {seconds * 1e3};
    if (gauge == Gauge::kThroughput) {
      return seconds > 0 ? Measured{1 / seconds} : Measured::absent("too fast to measure");
    }
    if (gauge == Gauge::kMemory) {
      return {(result.bytes + static_cast<double>(std::max<int64_t>(0, used.memory_bytes))) / 1e6};
    }
    if (gauge == Gauge::kCpuBusy) return {std::min(100.0, 100 * used.cpus_busy / threads)};
    return gauge == Gauge::kPower ? watch.watts() : watch.settled(&MeterSample::busy_percent);
  };
  std::vector<Reading> readings;
  for (const Gauge gauge : gauges) {
    const Measured measured = measure(gauge);
    readings.push_back({gauge, measured.value, measured.reason});
  }
  return readings;
}

}  // namespace opgauge
