#include "measure/screening.h"

#include <algorithm>

#include "base/affinity.h"

namespace opgauge {
namespace {

constexpr Seconds kFirstWarmup{0.2};
constexpr size_t kLeastRounds = 5;
constexpr size_t kPacerRounds = 15;
constexpr size_t kMostRounds = 31;

/// Rounds go on for the first of these, if they are quick, and end at the second, if they are slow.
constexpr Seconds kShortestTiming{0.1};
constexpr Seconds kLongestTiming{3};

/// A pacer this much slower than the best takes most of the time, and answers to other noise.
constexpr double kOutpaced = 1.5;

/// How far behind the best a median of that many rounds must be, for noise not to explain it.
double losing_ratio(size_t rounds) {
  return rounds == 1 ? 3 : 1 + 0.6 / static_cast<double>(rounds);
}

}  // namespace

Screening::Screening(Device& device, const Exam& exam, const RaceSettings& settings,
                     size_t siblings)
    : device_(device),
      exam_(exam),
      settings_(settings),
      random_(settings.timing.seed),
      arena_(device, exam, settings, random_.next(),
             device.available_memory() / 4 / static_cast<int64_t>(siblings)) {}

std::unique_ptr<Screening::Runner> Screening::start(const Contender& contender) {
  return start_with(contender, random_);
}

std::unique_ptr<Screening::Runner> Screening::start_with(const Contender& contender,
                                                         Random& random) {
  auto runner = std::make_unique<Runner>(contender, arena_.track());
  if (!runner->lane.is_racing()) return runner;
  // All first calls see the same values where they can, so that the reference is worked out once.
  const uint64_t seed = exam_.values_are_given ? random.next() : settings_.timing.seed;
  const Batch call{.slide_seed = seed, .for_checking = true};
  arena_.workspace().refill(seed, call.calls());
  runner->lane.start_worker();
  runner->lane.run_first_call(call);
  arena_.audit({&runner->lane, 1}, call, random);
  if (!pacer_) arena_.report_files();
  return runner;
}

std::optional<Fault> Screening::check(const Contender& contender) {
  const ScopedAffinity pinned(coordinator_cpus(settings_));
  return start(contender)->lane.fault();
}

Screening::Outcome Screening::screen(const Contender& contender, bool is_impatient) {
  constexpr double kHopeless = 200;
  constexpr double kLeastPatience = 5;
  const Seconds patience(is_impatient ? std::ceil(std::max(kLeastPatience, kHopeless * best_))
                                      : HUGE_VAL);
  arena_.track().options.timeout = std::min(settings_.timing.timeout, patience);
  const ScopedAffinity pinned(coordinator_cpus(settings_));
  std::unique_ptr<Runner> runner = start(contender);
  warm_up(runner->lane, pacer_ ? Seconds(0) : kFirstWarmup);
  Outcome outcome{.dropped = !time(*runner, pacer_ ? kLeastRounds : kPacerRounds)};
  outcome.time = Seconds(runner->seconds);
  runner->lane.take_inventory();
  const bool may_pace = !pacer_ || runner->seconds * kOutpaced < pacer_->seconds;
  if (!may_pace) runner->lane.dismiss_worker();
  outcome.fault = runner->lane.fault();
  if (outcome.fault) return outcome;
  best_ = std::min(best_, runner->seconds);
  if (may_pace) consider_as_pacer(std::move(runner));
  return outcome;
}

std::unique_ptr<Screening::Runner> Screening::examine(const Contender& contender) {
  Random same_for_all(settings_.timing.seed);
  arena_.workspace().rewind();
  std::unique_ptr<Runner> runner = start_with(contender, same_for_all);
  if (!settings_.timing.check_only) {
    warm_up(runner->lane, pacer_ ? Seconds(0) : kFirstWarmup);
    time(*runner, kPacerRounds);
  }
  runner->lane.take_inventory();
  return runner;
}

Screening::Outcome Screening::set_pacer(const Contender& contender) {
  const ScopedAffinity pinned(coordinator_cpus(settings_));
  pacer_.reset();
  std::unique_ptr<Runner> runner = examine(contender);
  Outcome outcome{runner->lane.fault(), Seconds(runner->seconds)};
  if (!outcome.fault) pacer_ = std::move(runner);
  return outcome;
}

Screening::Outcome Screening::try_out(const Contender& contender) {
  const ScopedAffinity pinned(coordinator_cpus(settings_));
  const std::unique_ptr<Runner> runner = examine(contender);
  runner->lane.dismiss_worker();
  return {runner->lane.fault(), Seconds(runner->seconds), false, runner->lane.note()};
}

void Screening::resume(const Contender& first, Seconds first_time, const Contender& best,
                       Seconds best_time) {
  const ScopedAffinity pinned(coordinator_cpus(settings_));
  pacer_ = start(first);
  warm_up(pacer_->lane, kFirstWarmup);
  pacer_->seconds = first_time.count();
  best_ = best_time.count();
  if (best_time * kOutpaced < first_time) consider_as_pacer(start(best));
}

/// A new best was probably lucky, and all later times would inherit that, so it is timed anew.
void Screening::consider_as_pacer(std::unique_ptr<Runner> runner) {
  if (pacer_) {
    warm_up(runner->lane, Seconds(0));
    time(*runner, kPacerRounds);
  }
  if (runner->lane.is_racing()) pacer_ = std::move(runner);
}

void Screening::warm_up(Lane& lane, Seconds least) {
  constexpr Seconds kBrief{0.005};
  constexpr int kMostBatches = 4;
  const Seconds start = device_.now();
  for (int batches = 0; lane.is_racing(); ++batches) {
    const Seconds spent = device_.now() - start;
    if (spent >= least && (batches >= kMostBatches || spent + lane.first_call() > kBrief)) return;
    const Batch batch = lane.plan_batch(random_.next(), 1);
    arena_.workspace().refill(random_.next(), batch.calls());
    lane.run_warmup(batch);
  }
}

/// Returns the lane's time on the pacer's scale.
double Screening::run_round(Lane& lane, bool pacer_first) {
  constexpr double kResolution = 1e-12;
  std::vector<Lane*> order{&lane};
  if (pacer_) order.insert(pacer_first ? order.begin() : order.end(), &pacer_->lane);
  const uint64_t slide_seed = random_.next();
  int64_t calls = 0;
  for (const Lane* one : order) calls = std::max(calls, one->plan_batch(0, 1).calls());
  arena_.workspace().refill(random_.next(), calls);
  for (Lane* one : order) one->run_timed(one->plan_batch(slide_seed, 1));
  if (pacer_ && !pacer_->lane.is_racing()) pacer_.reset();
  if (!lane.is_racing()) return 0;
  const auto last = [&](const Lane& one) {
    return std::max(kResolution, one.times().back().back());
  };
  return pacer_ ? last(lane) / last(pacer_->lane) * pacer_->seconds : last(lane);
}

/// False if it was dropped.
bool Screening::time(Runner& runner, size_t least_rounds) {
  runner.lane.open_generation();
  if (pacer_) pacer_->lane.open_generation();
  const Seconds start = device_.now();
  std::vector<double> times;
  while (runner.lane.is_racing()) {
    times.push_back(run_round(runner.lane, times.size() % 2 == 0));
    runner.seconds = median(times);
    // One slow batch proves nothing, unless the first call was as slow.
    const double fastest = times.size() == 1   ? std::min(times[0], runner.lane.pace())
                           : times.size() == 2 ? std::min(times[0], times[1])
                                               : runner.seconds;
    if (least_rounds == kLeastRounds && fastest > best_ * losing_ratio(times.size())) return false;
    const Seconds spent = device_.now() - start;
    if (times.size() >= kMostRounds || spent >= kLongestTiming ||
        (times.size() >= least_rounds && spent >= kShortestTiming)) {
      break;
    }
  }
  return true;
}

}  // namespace opgauge
