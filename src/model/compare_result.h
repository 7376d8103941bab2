#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "model/compare_request.h"
#include "model/environment.h"

namespace opgauge {

enum class Status : uint8_t { kOk, kWrong, kCrashed, kTimeout, kFailed, kUnsupported };
enum class Verdict : uint8_t { kFaster, kSlower, kSame, kUnclear };

inline constexpr std::array<std::string_view, 6> kStatusNames{"ok",      "wrong",  "crashed",
                                                              "timeout", "failed", "unsupported"};
inline constexpr std::array<std::string_view, 4> kVerdictNames{"faster", "slower", "same",
                                                               "unclear"};

std::string_view name_of(Status status);
std::string_view name_of(Verdict verdict);
std::string_view name_of(Metric metric);
std::string_view name_of(Timer timer);

/// Whether the status makes a run fail.
constexpr bool is_fault(Status status) {
  return status != Status::kOk && status != Status::kUnsupported;
}

/// How many times as fast as another implementation.
struct Speedup {
  double estimate = 1;
  double low = 1;
  double high = 1;
  Verdict verdict = Verdict::kSame;
};

/// Time per call. A sample is the mean of one batch.
struct Timing {
  Seconds median{0};
  Seconds minimum{0};
  Seconds p5{0};
  Seconds p25{0};
  Seconds p75{0};
  Seconds p95{0};
  Seconds first_call{0};
  int64_t samples = 0;
  int64_t calls = 0;
  int64_t outliers = 0;
};

struct Throughput {
  double tflops = 0;  ///< 0 if the operator's flops are unknown.
  double bandwidth_gbs = 0;
  std::optional<double> roofline_percent;
};

/// Those that tie share a place, and the next place is as much later: 1, 1, 3.
struct Rank {
  int place = 1;
  bool tied = false;
};

/// A result of one of the native kernel's instances.
struct InstanceFacts {
  std::string block_shape;
  bool is_default = false;  ///< `native` picks it when it is given no parameters.
};

/// What a profiler saw of an implementation, in calls apart from the timed ones.
struct KernelProfile {
  struct Kernel {
    std::string name;
    int64_t launches = 0;
    Seconds median{0};
    std::vector<std::pair<std::string, double>>
        counters;  ///< Medians, under the profiler's titles.
  };

  std::string profiler;
  std::string folder;
  int64_t calls = 0;
  std::vector<Kernel> kernels;  ///< The heaviest first.
  std::string failure;          ///< Why there are none.
};

struct ImplementationResult {
  std::string impl;
  Status status = Status::kOk;
  std::string message;  ///< Why it is not ok; or a note on one that is.
  Settings parameters;
  std::optional<Timing> timing;          ///< Only when ok.
  std::optional<Throughput> throughput;  ///< Absent too when it is too fast to measure.
  std::optional<Speedup> speedup;        ///< Over the baseline; absent too if either is that fast.
  std::optional<Rank> rank;
  std::optional<InstanceFacts> instance;
  std::vector<Reading> readings;
  std::optional<KernelProfile> profile;
  bool was_busy = false;  ///< It failed in a way that may pass.
  int64_t retries = 0;
  bool is_tuned = false;  ///< Its parameters are a stored winner's.
};

/// This machine's measured ceilings for a case's threads, working set and cache state.
struct Roofline {
  double tflops = 0;
  double bandwidth_gbs = 0;
};

/// The fastest implementation against the next.
struct Lead {
  std::string fastest;
  std::string runner_up;
  Speedup speedup;
};

/// What a case's measurement took.
struct Effort {
  int generations = 0;
  Seconds total{0};
  Seconds in_calls{0};   ///< Timed calls, from the first generation on.
  Seconds in_checks{0};  ///< The checks of those calls.
};

struct TensorFacts {
  std::string name;
  std::string dtype;
  std::vector<int64_t> shape;
  int64_t bytes = 0;
};

/// A case's part in a suite.
struct SuitePart {
  std::string name;
  int64_t count = 1;
};

struct CaseResult {
  std::string op;
  std::string shape;
  std::string dtype;
  double flops = 0;
  double bytes = 0;
  std::optional<std::string> baseline;
  std::optional<Lead> lead;
  std::optional<Roofline> roofline;
  Effort effort;
  std::vector<ImplementationResult> results;
  Settings attributes;
  std::vector<TensorFacts> inputs;
  std::vector<TensorFacts> outputs;
  std::optional<SuitePart> part;
  std::vector<std::string> warnings;
  std::optional<Seconds> cache_age;  ///< If it was not measured in this run.

  bool has_fault() const;

  /// The ranked results, best first, and then the others in their own order.
  std::vector<const ImplementationResult*> by_rank() const;
};

/// A suite's time: each case's time by its count.
struct SuiteTotal {
  struct Entry {
    std::string impl;
    size_t cases_ok = 0;
    std::optional<Seconds> time;  ///< Only if it ran every case.
    std::optional<Speedup> speedup;
  };

  std::optional<std::string> dtype;  ///< Absent if the cases differ in type.
  size_t cases = 0;
  int64_t calls = 0;
  std::optional<std::string> baseline;
  std::optional<Seconds> best_time;  ///< With the fastest implementation for each case.
  std::vector<Entry> entries;
};

struct Gate {
  struct Excess {
    size_t case_index = 0;
    std::string impl;
    Seconds time{0};
  };

  Seconds limit{0};
  std::vector<Excess> over;
};

struct CompareResult {
  Environment environment;
  TimingOptions timing;
  std::vector<CaseResult> cases;
  size_t cases_not_run = 0;  ///< Left when a fault or an interruption ended the run.
  bool interrupted = false;
  std::vector<std::string> warnings;
  std::optional<Metric> metric;  ///< Present if the results are ranked.
  std::vector<SuiteTotal> totals;
  Tolerance tolerance;
  std::vector<Gauge> gauges;
  std::optional<Gate> gate;
  std::optional<std::string> error;  ///< What ended the run, if a reference failed midway.

  bool has_fault() const;
};

}  // namespace opgauge
