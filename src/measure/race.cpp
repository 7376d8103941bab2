#include "measure/race.h"

#include <algorithm>
#include <cmath>

#include "base/affinity.h"
#include "measure/standings.h"

namespace opgauge {
namespace {

constexpr Seconds kShortestWarmup{0.2};
constexpr Seconds kLongestWarmup{1.5};

class Race {
 public:
  Race(Device& device, const Problem& problem, std::span<const Contender> contenders,
       const RaceSettings& settings)
      : device_(device),
        signature_(problem.signature()),
        settings_(settings),
        random_(settings.timing.seed),
        workspace_(device, signature_),
        checker_(problem, workspace_, random_.next()),
        track_{device,
               workspace_,
               checker_,
               {signature_.op,
                workspace_.inputs(),
                workspace_.outputs(),
                signature_.attributes_with_shape(),
                {},
                settings.threads},
               settings.timing} {
    lanes_.reserve(contenders.size());
    for (const Contender& contender : contenders) lanes_.emplace_back(contender, track_);
  }

  CaseResult run() {
    const Seconds begun = device_.now();
    settings_.on_progress("checking", 0);
    const Batch first_call{.slide_seed = random_.next()};
    workspace_.refill(random_.next(), first_call.calls());
    start_workers();
    if (anyone_racing()) checker_.compute_reference(first_call);

    // On the workers' first CPU the coordinator takes turns with them, and never runs beside one.
    const ScopedAffinity pinned(settings_.cpus.empty() ? allowed_cpus()
                                                       : std::vector{settings_.cpus.front()});
    for (Lane& lane : lanes_) lane.run_first_call(first_call);
    const Seconds deadline = device_.now() + settings_.timing.max_time;
    warm_up();
    const int generations = measure_until_decided(deadline);

    CaseResult result = standings(signature_, lanes_);
    if (settings_.ranks) add_ranks(lanes_, result);
    result.effort.generations = generations;
    result.effort.total = device_.now() - begun;
    return result;
  }

 private:
  bool anyone_racing() const { return std::ranges::any_of(lanes_, &Lane::is_racing); }

  void warm_up() {
    settings_.on_progress("warming up", 0);
    const Seconds start = device_.now();
    while (anyone_racing()) {
      run_round(shuffled_lanes(), &Lane::run_warmup);
      const Seconds spent = device_.now() - start;
      if (spent >= kLongestWarmup) break;
      if (spent >= kShortestWarmup && std::ranges::all_of(lanes_, &Lane::is_steady)) break;
    }
    for (Lane& lane : lanes_) lane.finish_warmup();
  }

  int measure_until_decided(Seconds deadline) {
    int generations = 0;
    for (int look = kFirstLook; anyone_racing();) {
      const double time_used = 1 - (deadline - device_.now()) / settings_.timing.max_time;
      settings_.on_progress("timing", std::min(time_used, 1.0 * generations / kFirstLook));
      // The workers of the warm-up are the first generation.
      const Seconds startup = generations == 0 ? Seconds(0) : start_settled_workers();
      run_generation(rounds_for(startup));
      ++generations;
      if (generations >= kFirstLook && device_.now() >= deadline) break;
      if (generations < look) continue;
      CaseResult so_far = standings(signature_, lanes_);
      if (is_decided(so_far) && (!settings_.ranks || add_ranks(lanes_, so_far))) break;
      retire_stragglers(so_far);
      look = next_look(look);
    }
    return generations;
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
        round += lane.pace() * static_cast<double>(lane.plan_batch(0, 1).calls());
    }
    const double wanted = std::clamp(startup.count() / round, kFewest, kMost);
    const double affordable = settings_.timing.max_time.count() / kGenerationsInTime / round;
    const auto rounds = static_cast<int64_t>(std::min(wanted, affordable));
    const int64_t lanes = std::max<int64_t>(1, std::ranges::count_if(lanes_, &Lane::is_racing));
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
  /// call that it can safely skip.
  void audit(std::vector<Lane*> order) {
    std::erase_if(order, [](const Lane* lane) { return lane->plan_batch(0, 1).calls() <= 2; });
    std::vector<Batch> batches;
    batches.reserve(order.size());
    for (const Lane* lane : order) {
      batches.push_back({.slide_seed = random_.next(),
                         .timed_calls = random_.between(1, lane->plan_batch(0, 1).calls())});
    }
    run_batches(order, batches, &Lane::run_audit);
  }

  void run_batches(const std::vector<Lane*>& order, const std::vector<Batch>& batches,
                   void (Lane::*step)(const Batch&)) {
    if (order.empty()) return;
    workspace_.refill(random_.next(), std::ranges::max(batches, {}, &Batch::calls).calls());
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
  const Signature& signature_;
  const RaceSettings& settings_;
  Random random_;
  Workspace workspace_;
  Checker checker_;
  Track track_;
  std::vector<Lane> lanes_;
};

}  // namespace

double race_memory(const Signature& signature) {
  return Workspace::bytes_needed(signature) + Checker::bytes_needed(signature);
}

CaseResult run_race(Device& device, const Problem& problem, std::span<const Contender> contenders,
                    const RaceSettings& settings) {
  return Race(device, problem, contenders, settings).run();
}

}  // namespace opgauge
