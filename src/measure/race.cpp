#include "measure/race.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "base/affinity.h"
#include "measure/arena.h"
#include "measure/ceiling.h"
#include "measure/gate.h"
#include "measure/standings.h"

namespace opgauge {
namespace {

constexpr Seconds kShortestWarmup{0.2};
constexpr Seconds kLongestWarmup{1.5};
constexpr Seconds kLongestLoneOverrun{30};

class Race {
 public:
  Race(Device& device, const Exam& exam, std::span<const Contender> contenders,
       const RaceSettings& settings)
      : device_(device),
        exam_(exam),
        settings_(settings),
        random_(settings.timing.seed),
        // The implementations need memory too.
        arena_(device, exam, settings, random_.next(), device.available_memory() / 4),
        workspace_(arena_.workspace()) {
    lanes_.reserve(contenders.size());
    for (const Contender& contender : contenders) lanes_.emplace_back(contender, arena_.track());
  }

  CaseResult run() {
    const Seconds begun = device_.now();
    const int generations = check_and_time();
    CaseResult result = final_standings();
    result.pass = exam_.pass;
    result.effort.generations = generations;
    result.effort.total = device_.now() - begun;
    result.warnings = warnings_;
    if (auto warning = arena_.track().clocks.warning()) result.warnings.push_back(*warning);
    if (settings_.profile) add_profiles(result);
    arena_.report_files();
    return result;
  }

 private:
  int64_t racing_count() const { return std::ranges::count_if(lanes_, &Lane::is_racing); }
  bool anyone_racing() const { return racing_count() > 0; }

  /// Returns the number of generations.
  int check_and_time() {
    const ScopedAffinity pinned(coordinator_cpus(settings_));
    check_first_calls();
    if (settings_.timing.check_only) {
      dismiss_workers();
      return 0;
    }
    const Seconds deadline = device_.now() + settings_.timing.max_time;
    warm_up();
    wait_out_throttling();
    for (Lane& lane : lanes_) lane.finish_warmup();
    return measure_until_settled(deadline);
  }

  void check_first_calls() {
    settings_.on_progress("checking", 0);
    const Batch call{.slide_seed = random_.next(), .for_checking = true};
    workspace_.refill(random_.next(), call.calls());
    start_workers();
    for (Lane& lane : lanes_) lane.run_first_call(call);
    arena_.judge().forget();
    arena_.audit(lanes_, call, random_);
  }

  void warm_up() {
    settings_.on_progress("warming up", 0);
    const Seconds start = device_.now();
    while (anyone_racing()) {
      run_round(shuffled_lanes(), &Lane::run_warmup);
      const Seconds spent = device_.now() - start;
      if (spent >= kLongestWarmup) break;
      if (spent >= kShortestWarmup && std::ranges::all_of(lanes_, &Lane::is_steady)) break;
    }
  }

  /// Some devices never reach their nominal clock, so the wait is bounded and no sample is dropped.
  void wait_out_throttling() {
    constexpr double kThrottled = 0.75;
    constexpr int kMostPauses = 3;
    for (int pauses = 0; anyone_racing(); ++pauses) {
      const double share = arena_.clock_share().value_or(1);
      if (share >= kThrottled) return;
      if (pauses == kMostPauses) {
        warnings_.push_back(fmt::format(
            "The device ran at {:.0f}% of its nominal clock: trust the ratios, not the times.",
            100 * share));
        return;
      }
      device_.wait(Seconds(0.1));
      warm_up();
    }
  }

  int measure_until_settled(Seconds deadline) {
    int generations = 0;
    for (int look = kFirstLook; anyone_racing();) {
      const double time_used = 1 - (deadline - device_.now()) / settings_.timing.max_time;
      settings_.on_progress("timing", std::min(time_used, 1.0 * generations / kFirstLook));
      // The workers of the warm-up are the first generation.
      const Seconds startup = generations == 0 ? Seconds(0) : start_settled_workers();
      run_generation(std::max(rounds_for(startup), rounds_owed(kFirstLook - generations)));
      ++generations;
      if (is_overdue_alone(deadline) && rounds_owed(1) == 0) break;
      if (generations < kFirstLook || rounds_owed(1) > 0) continue;
      if (device_.now() >= deadline && !lacks_gate_evidence()) break;
      if (generations < look) continue;
      CaseResult so_far = standings(exam_.signature, lanes_);
      if (is_settled(so_far)) break;
      if (!settings_.timing.precision && !settings_.gate) retire_stragglers(so_far);
      ++looks_;
      look = next_look(generations);
    }
    return generations;
  }

  /// Only a verdict needs ten generations, and one implementation alone gets none.
  bool is_overdue_alone(Seconds deadline) const {
    return racing_count() == 1 && device_.now() >= deadline + kLongestLoneOverrun;
  }

  /// However slow the calls are, a confirmation goes on until it could confirm.
  bool lacks_gate_evidence() const {
    return settings_.gate && !has_enough_generations(lanes_, *settings_.gate, looks_);
  }

  bool is_settled(CaseResult& so_far) const {
    if (settings_.gate) {
      if (!add_gate_findings(lanes_, *settings_.gate, looks_, so_far)) return false;
      if (!settings_.timing.precision) return true;
    }
    if (const auto width = settings_.timing.precision) return is_precise(lanes_, so_far, *width);
    return is_decided(so_far) && (!settings_.ranks || add_ranks(lanes_, so_far));
  }

  /// The rounds that each of the coming generations needs, for all to reach their least calls.
  int64_t rounds_owed(int generations) const {
    int64_t rounds = 0;
    for (const Lane& lane : lanes_) {
      const int64_t calls = settings_.timing.least_calls - lane.timed_calls();
      if (!lane.is_racing() || calls <= 0) continue;
      rounds = std::max(
          rounds, ceil_div(calls, lane.plan_batch(0, 1).timed_calls * std::max(1, generations)));
    }
    return rounds;
  }

  CaseResult final_standings() {
    CaseResult result = standings(exam_.signature, lanes_);
    std::optional<Roofline> roofline;
    if (result.baseline && settings_.measure_roofline && !settings_.timing.check_only)
      roofline = settings_.measure_roofline(result);
    std::vector<std::vector<Reading>> readings(lanes_.size());
    for (size_t i = 0; i < lanes_.size(); ++i) {
      const std::optional<Timing>& timing = result.results[i].timing;
      if (!timing) continue;
      if (const auto reason =
              roofline ? find_impossible_rate(exam_, *roofline, timing->median) : std::nullopt) {
        lanes_[i].disqualify(*reason);
      } else if (!settings_.metering.gauges.empty()) {
        settings_.on_progress("reading the meters", 1);
        readings[i] =
            take_readings(settings_.metering, lanes_[i], result, *timing, settings_.threads);
      }
    }
    // Either step may have put a lane out, the baseline too.
    result = standings(exam_.signature, lanes_);
    for (size_t i = 0; i < lanes_.size(); ++i) result.results[i].readings = readings[i];
    if (roofline) apply_roofline(*roofline, result);
    if (settings_.ranks) add_ranks(lanes_, result);
    if (settings_.gate) add_gate_findings(lanes_, *settings_.gate, looks_, result);
    return result;
  }

  void add_profiles(CaseResult& result) {
    for (size_t i = 0; i < lanes_.size(); ++i) {
      if (result.results[i].status != Status::kOk) continue;
      Lane& lane = lanes_[i];
      settings_.on_progress("profiling " + lane.contender().label, 1);
      result.results[i].profile = settings_.profile(
          lane.contender(), workspace_.memory(),
          [&](Worker& worker, Seconds deadline) { return lane.rehearse(worker, deadline); });
    }
  }

  /// Returns how long that took.
  Seconds start_settled_workers() {
    const Seconds start = device_.now();
    start_workers();
    while (std::ranges::any_of(lanes_, &Lane::is_settling)) {
      std::vector<Lane*> settling = shuffled_lanes();
      std::erase_if(settling, [](const Lane* lane) { return !lane->is_settling(); });
      run_round(settling, &Lane::run_warmup);
    }
    return device_.now() - start;
  }

  void run_generation(int64_t rounds) {
    const int64_t audited_round = random_.below(rounds);
    for (Lane& lane : lanes_) lane.open_generation();
    // A random Latin square: in any run of as many rounds as lanes, each has each place once.
    std::vector<Lane*> order;
    for (int64_t round = 0; round < rounds && anyone_racing(); ++round) {
      if (order.empty() || round % std::ssize(order) == 0) order = shuffled_lanes();
      if (round == audited_round) audit(order);
      run_round(order, &Lane::run_timed);
      std::ranges::rotate(order, order.begin() + 1);
    }
    dismiss_workers();
  }

  /// Enough rounds to repay the start of the workers, and few enough for many generations.
  int64_t rounds_for(Seconds startup) const {
    constexpr double kFewest = 12;
    constexpr double kMost = 24;
    constexpr double kGenerationsInTime = 15;
    double round = 1e-9;
    for (const Lane& lane : lanes_) {
      if (lane.is_racing())
        round += lane.cost() * static_cast<double>(lane.plan_batch(0, 1).calls());
    }
    const double wanted = std::clamp(startup.count() / round, kFewest, kMost);
    const double affordable = settings_.timing.max_time.count() / kGenerationsInTime / round;
    const auto rounds = static_cast<int64_t>(std::min(wanted, affordable));
    const int64_t lanes = std::max<int64_t>(1, racing_count());
    return std::max<int64_t>(1, rounds >= lanes ? rounds - rounds % lanes : rounds);
  }

  /// One batch each, on the same new values.
  void run_round(const std::vector<Lane*>& order, void (Lane::*step)(const Batch&)) {
    const uint64_t slide_seed = random_.next();
    const double stretch = 1 + random_.fraction() / 2;
    std::vector<Batch> batches;
    batches.reserve(order.size());
    for (const Lane* lane : order) batches.push_back(lane->plan_batch(slide_seed, stretch));
    run_batches(order, batches, step);
  }

  /// Only a batch's last call is checked. An untimed batch that ends anywhere leaves a kernel no
  /// call that it can safely skip. On a trial's values, it also finds a result that was kept
  /// although given values change too little to show it.
  void audit(std::vector<Lane*> order) {
    const Trial* trial = exam_.values_are_given && !exam_.trials.empty()
                             ? &exam_.trials[random_.below(std::ssize(exam_.trials))]
                             : nullptr;
    std::erase_if(order, [&](const Lane* lane) {
      constexpr double kCheapCall = 0.02;
      const bool tries = trial != nullptr && (lane->cost() < kCheapCall || random_.below(4) == 0);
      return !tries && lane->plan_batch(0, 1).calls() <= 2;
    });
    std::vector<Batch> batches;
    batches.reserve(order.size());
    for (const Lane* lane : order) {
      batches.push_back({.slide_seed = random_.next(),
                         .timed_calls = random_.between(1, lane->plan_batch(0, 1).calls())});
    }
    run_batches(order, batches, &Lane::run_audit, trial);
  }

  void run_batches(const std::vector<Lane*>& order, const std::vector<Batch>& batches,
                   void (Lane::*step)(const Batch&), const Trial* trial = nullptr) {
    if (order.empty()) return;
    workspace_.refill(random_.next(), std::ranges::max(batches, {}, &Batch::calls).calls(), trial);
    for (size_t i = 0; i < order.size(); ++i) (order[i]->*step)(batches[i]);
  }

  /// A lane far behind the two leaders and the baseline only takes time from the close race.
  void retire_stragglers(const CaseResult& so_far) {
    constexpr double kFarBehind = 0.75;
    for (size_t i = 0; i < lanes_.size(); ++i) {
      const ImplementationResult& entry = so_far.results[i];
      const bool is_runner_up = so_far.lead && so_far.lead->runner_up == entry.impl;
      if (entry.speedup && entry.speedup->high < kFarBehind && !is_runner_up) lanes_[i].retire();
    }
  }

  std::vector<Lane*> shuffled_lanes() {
    std::vector<Lane*> order;
    for (Lane& lane : lanes_) {
      if (lane.is_racing()) order.push_back(&lane);
    }
    random_.shuffle(order);
    return order;
  }

  void start_workers() {
    for (Lane* lane : shuffled_lanes()) lane->start_worker();
  }

  void dismiss_workers() {
    for (Lane* lane : shuffled_lanes()) lane->dismiss_worker();
  }

  Device& device_;
  const Exam& exam_;
  const RaceSettings& settings_;
  Random random_;
  Arena arena_;
  Workspace& workspace_;
  std::vector<Lane> lanes_;
  std::vector<std::string> warnings_;
  int looks_ = 0;  ///< That have left the race unsettled.
};

}  // namespace

CaseResult run_race(Device& device, const Exam& exam, std::span<const Contender> contenders,
                    const RaceSettings& settings) {
  return Race(device, exam, contenders, settings).run();
}

}  // namespace opgauge
