#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/clock.h"
#include "model/compare_request.h"
#include "model/environment.h"
#include "model/projection.h"

namespace opgauge {

enum class Status : uint8_t { kOk, kWrong, kCrashed, kTimeout, kFailed, kUnsupported };
enum class Verdict : uint8_t { kFaster, kSlower, kSame, kUnclear };

inline constexpr std::array<std::string_view, 6> kStatusNames{"ok",      "wrong",  "crashed",
                                                              "timeout", "failed", "unsupported"};
inline constexpr std::array<std::string_view, 4> kVerdictNames{"faster", "slower", "same",
                                                               "unclear"};

enum class GateOutcome : uint8_t { kPassed, kSlower, kUnclear };

inline constexpr std::array<std::string_view, 3> kGateOutcomeNames{"passed", "slower", "unclear"};

std::string_view name_of(GateOutcome outcome);
std::string_view name_of(Pass pass);
std::string_view name_of(Status status);
std::string_view name_of(Verdict verdict);
std::string_view name_of(Metric metric);
std::string_view name_of(Timer timer);

/// For a title: " backward", and nothing for the forward pass.
const char* pass_ending(Pass pass);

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

/// How much longer than the baseline an implementation takes: 0.05 is 5%.
struct GateFinding {
  GateOutcome outcome = GateOutcome::kUnclear;
  double slowdown = 0;
  double low = 0;
  double high = 0;
  double detectable = 0;      ///< The smallest that would have tripped the gate in this noise.
  bool is_rechecked = false;  ///< The figures are from a second race.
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
  std::vector<Seconds> quantiles;  ///< The middle of each twentieth of the samples.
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
  std::optional<GateFinding> gate;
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
  Pass pass = Pass::kForward;
  std::string node;  ///< Where it was measured, in a merged result.

  bool has_fault() const;

  /// "matmul 256x256x256 float32", and the pass unless it is the forward one.
  std::string title() const;

  /// The worst of its findings. Unclear if it has none, as nothing could be compared.
  GateOutcome gate_outcome() const;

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
  Pass pass = Pass::kForward;
};

struct Gate {
  struct Excess {
    size_t case_index = 0;
    std::string impl;
    Seconds time{0};
  };

  std::optional<Seconds> limit;
  std::vector<Excess> over;
  GateOptions options;
};

/// One of the files that are judged one after another.
struct Candidate {
  struct Score {
    std::string title;  ///< Of the case.
    Seconds time{0};
    double speedup = 0;
  };

  std::string file;
  Status status = Status::kOk;
  std::string message;
  std::string failed_case;    ///< The title of the first in which it was not ok.
  std::vector<Score> scores;  ///< For every case, if it is ok and was timed.
  Seconds took{0};
  bool is_resumed = false;   ///< It was judged by an earlier run.
  bool is_finalist = false;  ///< Its status and scores are from the final race.
  std::optional<Rank> rank;

  /// Of its file, without the folder.
  std::string name() const;

  void fail(Status how, std::string why, std::string where);

  /// The geometric mean of the scores' speed-ups, and the sum of their times.
  double speedup() const;
  Seconds time() const;
};

struct Contest {
  std::vector<Candidate> candidates;  ///< In the order judged.
  size_t not_judged = 0;
  std::vector<std::string> baselines;  ///< Their labels, each once.

  /// Those that are ok: the finalists and then the others, each by speed-up.
  std::vector<const Candidate*> leaderboard() const;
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
  std::optional<Contest> contest;    ///< Then the cases are the finalists' races.
  std::optional<Projection> projection;
  Spread spread;

  bool has_fault() const;

  /// How the cases fare at the gate: slower if any is, or else unclear if any is.
  GateOutcome gate_outcome() const;
  bool trips_gate() const;
};

}  // namespace opgauge
