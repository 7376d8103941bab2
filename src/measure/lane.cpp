#include "measure/lane.h"

#include <algorithm>
#include <cmath>

namespace opgauge {
namespace {

constexpr double kShortestBatch = 0.25e-3;

/// Past this, what a warm-up call would warm is under a thousandth of a call.
constexpr double kLongCall = 0.1;

/// Past this, a fresh worker's first call is timed too, unless first calls have proved slower.
constexpr double kVeryLongCall = 0.5;

/// A worker this much slower than the steady pace is still warming up.
constexpr double kUnsettled = 1.1;

void remember(std::deque<double>& recent, double value) {
  constexpr size_t kKept = 5;
  recent.push_back(value);
  if (recent.size() > kKept) recent.pop_front();
}

/// The lower median, so that one slow start is forgotten at once.
double typical(const std::deque<double>& recent) {
  if (recent.empty()) return 0;
  std::vector<double> sorted(recent.begin(), recent.end());
  std::ranges::sort(sorted);
  return sorted[(sorted.size() - 1) / 2];
}

double per_call(Seconds elapsed, const Batch& batch) {
  return elapsed.count() / static_cast<double>(batch.timed_calls);
}

}  // namespace

Lane::Lane(const Contender& contender, Track& track)
    : contender_(contender), track_(track), fault_(contender.fault) {}

template <typename Step>
void Lane::attempt(const Step& step) {
  if (!is_racing()) return;
  try {
    step();
  } catch (const Fault& fault) {
    fault_ = fault;
    worker_.reset();
    track_.workspace.find_stray_write();  // The next lane must not be blamed for this one's.
  }
}

void Lane::start_worker() {
  attempt([&] {
    Prepare order = track_.problem;
    order.parameters = contender_.parameters;
    order.memo = memo_;
    worker_ = contender_.start_worker(track_.workspace.memory());
    const Seconds limit = setup_limit(track_.options.timeout * contender_.calls_in_prepare);
    const Reply reply = require_ok(worker_->ask(order, limit));
    note_ = reply.message;
    memo_ = reply.memo;
    track_.checker.check_stray_writes();
    born_ = track_.device.now();
    warmup_times_.clear();
    warmup_ages_.clear();
  });
}

void Lane::dismiss_worker() {
  attempt([&] {
    worker_->dismiss(setup_limit(track_.options.timeout));
    worker_.reset();
    track_.checker.check_stray_writes();
  });
}

void Lane::run_first_call(const Batch& batch) {
  attempt([&] {
    first_call_ = execute(batch);
    track_.checker.check_in_full(contender_.opaque_output);
    remember(recent_times_, first_call_.count());
    born_ = track_.device.now();
  });
}

Batch Lane::plan_batch(uint64_t slide_seed, double stretch) const {
  constexpr int64_t kCallsPerWarmupCall = 8;
  constexpr double kMostCalls = Workspace::kMostCallsPerBatch / 2.0;
  // Checks take no longer than the timing they guard: where they are slow, batches grow.
  const double duration = std::max(kShortestBatch, typical(recent_checks_));
  const double wanted = std::min(kMostCalls, duration / std::max(pace(), 1e-12));
  const auto calls = static_cast<int64_t>(std::ceil(wanted * stretch));
  return {
      .slide_seed = slide_seed,
      .warmup_calls = pace() > kLongCall ? 0 : 1 + calls / kCallsPerWarmupCall,
      .timed_calls = calls,
      .cold = track_.options.cold_cache,
  };
}

void Lane::run_warmup(const Batch& batch) {
  attempt([&] {
    warmup_times_.push_back(per_call(execute_and_check(batch).calls, batch));
    warmup_ages_.push_back(track_.device.now() - born_);
  });
}

void Lane::run_timed(const Batch& batch) {
  attempt([&] {
    const Outcome outcome = execute_and_check(batch);
    times_.back().push_back(per_call(outcome.calls, batch));
    timed_calls_ += batch.timed_calls;
    time_in_calls_ += outcome.calls;
    time_in_checks_ += outcome.checks;
  });
}

void Lane::run_audit(const Batch& batch) {
  attempt([&] {
    execute(batch);
    track_.checker.check_quickly(batch, contender_.opaque_output);
  });
}

bool Lane::is_steady() const { return !is_racing() || opgauge::is_steady(warmup_times_); }

void Lane::finish_warmup() {
  if (!is_racing()) return;
  steady_pace_ = std::min(pace(), warmup_times_.back());
  for (size_t i = 0; i < warmup_times_.size() && warmup_times_[i] > kUnsettled * steady_pace_;
       ++i) {
    settling_time_ = warmup_ages_[i];
  }
}

bool Lane::is_settling() const {
  if (!is_racing()) return false;
  if (warmup_times_.empty()) {
    return steady_pace_ < kVeryLongCall || first_call_.count() > kUnsettled * steady_pace_;
  }
  constexpr double kPatience = 1.5;
  return warmup_times_.back() > kUnsettled * steady_pace_ &&
         warmup_ages_.back() < kPatience * settling_time_;
}

void Lane::open_generation() {
  if (!is_racing()) return;
  // Unless this worker too began slowly and then sped up, the machine was slow, not new workers.
  const bool repeated =
      warmup_times_.size() > 2 && warmup_times_.back() <= kUnsettled * steady_pace_;
  if (!times_.empty() && !repeated) settling_time_ = Seconds(0);
  times_.emplace_back();
}

double Lane::pace() const { return typical(recent_times_); }

Seconds Lane::execute(const Batch& batch) {
  // The timeout is for one call; the batch's other calls get twice their usual time on top.
  const Seconds others(2 * pace() * static_cast<double>(batch.calls() - 1));
  track_.workspace.poison_outputs();
  return require_ok(worker_->ask(batch, track_.options.timeout + others)).elapsed;
}

Lane::Outcome Lane::execute_and_check(const Batch& batch) {
  const Seconds calls = execute(batch);
  const Seconds start = track_.device.now();
  track_.checker.check_quickly(batch, contender_.opaque_output);
  const Seconds checks = track_.device.now() - start;
  remember(recent_times_, per_call(calls, batch));
  remember(recent_checks_, checks.count());
  return {calls, checks};
}

}  // namespace opgauge
