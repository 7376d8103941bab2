#include "measure/lane.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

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

constexpr std::string_view kBesideItsStream =
    "wrong when its inputs exist only while its stream is timed, and right otherwise: work is left "
    "to another stream, which must wait for the call's stream and be waited for by it\n";

template <typename Step>
bool succeeds(const Step& step) {
  try {
    step();
    return true;
  } catch (const Fault&) {
    return false;
  }
}

bool goes_on_writing(Worker& worker) {
  try {
    return worker.ask(Linger{}, setup_limit(Seconds(0))).outcome == Reply::Outcome::kWrong;
  } catch (const Fault&) {
    return false;  // It is already known to be wrong, which is the better news.
  }
}

}  // namespace

Lane::Lane(const Contender& contender, Track& track)
    : contender_(contender),
      track_(track),
      fault_(contender.fault),
      record_{contender.opaque_output} {}

template <typename Step>
void Lane::attempt(const Step& step) {
  if (!is_racing()) return;
  try {
    step();
  } catch (const Fault& fault) {
    const Trial* trial = track_.workspace.trial();
    fault_ =
        trial == nullptr || fault.status() == Status::kWrong
            ? fault
            : Fault(fault.status(), "with " + trial->name + ": " + fault.what(), fault.is_busy());
    worker_.reset();
    track_.workspace.find_stray_write();  // The next lane must not be blamed for this one's.
  }
}

Prepare Lane::preparation() const {
  Prepare order = track_.problem;
  order.parameters = contender_.parameters;
  order.memo = memo_;
  order.meters_memory = is_metered_;
  return order;
}

void Lane::start_worker() {
  attempt([&] {
    if (!can_restart_) worker_ = contender_.start_worker(track_.workspace.memory());
    const Seconds limit = setup_limit(track_.options.timeout * contender_.calls_in_prepare);
    const Reply reply = require_ok(worker_->ask(preparation(), limit));
    if (times_.empty()) note_ = reply.message;
    memo_ = reply.memo;
    can_restart_ = reply.can_restart;
    track_.checker.check_stray_writes();
    born_ = track_.device.now();
    warmup_times_.clear();
    warmup_ages_.clear();
    has_run_ = false;
  });
}

void Lane::take_inventory() {
  if (std::exchange(has_inventory_, true)) return;
  attempt([&] {
    const Reply inventory = inspect();
    contender_.on_files(inventory.files);
    if (!inventory.message.empty()) note_ += (note_.empty() ? "" : "; ") + inventory.message;
  });
}

void Lane::dismiss_worker() {
  take_inventory();
  if (can_restart_) return;
  attempt([&] {
    worker_->dismiss(setup_limit(track_.options.timeout));
    worker_.reset();
    track_.checker.check_stray_writes();
  });
}

void Lane::run_first_call(const Batch& batch) {
  attempt([&] {
    const Reply reply = execute(batch);
    first_call_ = reply.elapsed;
    check(Checker::Depth::kWhole, reply);
    remember(recent_times_, first_call_.count());
    remember(recent_costs_, reply.wall.count());
    has_run_ = true;
    born_ = track_.device.now();
  });
}

Batch Lane::plan_batch(uint64_t slide_seed, double stretch) const {
  constexpr int64_t kCallsPerWarmupCall = 8;
  constexpr double kMostCalls = Workspace::kMostCallsPerBatch / 2.0;
  // Checks take no longer than the timing they guard: where they are slow, batches grow.
  const double duration = std::max(kShortestBatch, typical(recent_checks_));
  // Nor may what happens between the timings make a batch endless.
  constexpr double kMostUntimed = 16;
  const double per_call = std::max({pace(), cost() / kMostUntimed, 1e-12});
  const auto calls =
      static_cast<int64_t>(std::ceil(std::min(kMostCalls, duration / per_call) * stretch));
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
    track_.clocks.count_latest();
    timed_calls_ += batch.timed_calls;
    time_in_calls_ += outcome.calls;
    time_in_checks_ += outcome.checks;
  });
}

void Lane::run_audit(const Batch& batch) {
  attempt([&] {
    Batch withholding = batch;
    withholding.withholds = track_.problem.timer == Timer::kEvents;
    try {
      audit(withholding);
    } catch (const WrongValues& wrong) {
      if (!withholding.withholds || !succeeds([&] { audit(batch); })) throw;
      throw Fault(Status::kWrong, std::string(kBesideItsStream) + wrong.what());
    }
  });
}

void Lane::audit(const Batch& batch) {
  check(track_.judges_whole_outputs ? Checker::Depth::kWhole : Checker::Depth::kSample,
        execute(batch));
}

std::optional<Usage> Lane::run_sustained(Seconds duration, const std::function<void()>& on_start) {
  constexpr double kBatchTime = 0.1;
  const double calls = std::min(kBatchTime, duration.count()) / std::max(cost(), 1e-12);
  Batch batch{.timed_calls = static_cast<int64_t>(
                  std::clamp<double>(calls, 1, Workspace::kMostCallsPerBatch))};
  retired_ = false;
  is_metered_ = true;
  can_restart_ = false;  // What it has kept from earlier generations would not be counted.
  worker_.reset();
  track_.workspace.refill(0, batch.calls());
  start_worker();
  std::optional<Usage> usage;
  attempt([&] {
    execute(batch);
    const Reply before = inspect();
    batch.sustained = true;
    on_start();
    Seconds busy{0};
    for (const Seconds end = track_.device.now() + duration;
         busy == Seconds(0) || track_.device.now() < end;) {
      busy += execute(batch).wall + Seconds(1e-9);
    }
    const Reply after = inspect();
    usage = {after.memory_bytes, (after.cpu_time - before.cpu_time) / busy};
  });
  can_restart_ = false;
  dismiss_worker();
  return usage;
}

int64_t Lane::rehearse(Worker& worker, Seconds deadline) {
  const Batch batch{.timed_calls = cost() > kLongCall ? 3 : 20};
  track_.workspace.refill(0, batch.calls());
  require_ok(worker.ask(preparation(), deadline - monotonic_time()));
  track_.workspace.expect(batch);
  require_ok(worker.ask(batch, deadline - monotonic_time()));
  return batch.calls();
}

bool Lane::is_steady() const { return !is_racing() || opgauge::is_steady(warmup_times_); }

void Lane::finish_warmup() {
  if (!is_racing()) return;
  steady_pace_ = std::min(pace(), warmup_times_.back());
  always_faults_pages_ = faults_pages_;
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
  // A new process's heap grows for some calls, and each new page costs more than its bytes do.
  constexpr size_t kMostBatches = 16;
  if (faults_pages_ && !always_faults_pages_ && warmup_times_.size() < kMostBatches) return true;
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

double Lane::cost() const { return std::max(pace(), typical(recent_costs_)); }

Reply Lane::execute(const Batch& batch) {
  // The timeout is for one call; the batch's other calls get twice their usual time on top.
  const Seconds others(2 * cost() * static_cast<double>(batch.calls() - 1));
  track_.workspace.expect(batch);
  return require_ok(worker_->ask(batch, track_.options.timeout + others));
}

Reply Lane::inspect() {
  return require_ok(worker_->ask(Inspect{}, setup_limit(track_.options.timeout)));
}

void Lane::check(Checker::Depth depth, const Reply& reply) {
  try {
    track_.checker.check(depth, reply.glance, record_);
  } catch (const WrongValues&) {
    if (goes_on_writing(*worker_)) throw Fault(Status::kWrong, kLeftToAThread);
    throw;
  }
}

Lane::Outcome Lane::execute_and_check(const Batch& batch) {
  constexpr int64_t kFewFaults = 32;
  const Reply reply = execute(batch);
  track_.clocks.look();
  const bool whole = is_due_for_whole_check(reply.wall);
  const Seconds start = track_.device.now();
  check(whole ? Checker::Depth::kWhole : Checker::Depth::kSample, reply);
  const Seconds checks = track_.device.now() - start;
  remember(recent_times_, per_call(reply.elapsed, batch));
  // A worker's first batch may hold a compilation.
  if (std::exchange(has_run_, true)) {
    remember(recent_costs_, reply.wall.count() / static_cast<double>(batch.calls()));
  }
  remember(whole ? recent_whole_checks_ : recent_checks_, checks.count());
  faults_pages_ = reply.page_faults > kFewFaults;
  return {reply.elapsed, checks};
}

/// One batch in every few, by lot, and the more often the less it costs.
bool Lane::is_due_for_whole_check(Seconds batch_time) {
  constexpr double kRarest = 4;
  if (!track_.judges_whole_outputs) return false;
  if (lots_.empty()) {
    const double period = typical(recent_whole_checks_) / std::max(batch_time.count(), 1e-9);
    lots_.resize(static_cast<size_t>(std::clamp(period, 1.0, kRarest)));
    std::iota(lots_.begin(), lots_.end(), 0);
    track_.random.shuffle(lots_);
  }
  const bool due = lots_.back() == 0;
  lots_.pop_back();
  return due;
}

}  // namespace opgauge
