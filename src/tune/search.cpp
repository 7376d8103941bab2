#include "tune/search.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <utility>

#include "base/error.h"
#include "base/interrupt.h"

namespace opgauge::tune {
namespace {

constexpr double kDefaultTrials = 100;

/// Every trial is reported, so there is a limit.
constexpr double kMostTrials = 1'000'000;

class Searcher {
 public:
  Searcher(const Space& space, Subject& subject, const SearchPlan& plan, TuneRun& run)
      : subject_(subject),
        plan_(plan),
        run_(run),
        ledger_(space, plan.seed),
        strategy_(plan.strategy.make(ledger_)) {
    if (plan.strategy.learns) suggested_.assign(plan.suggested.begin(), plan.suggested.end());
  }

  StopReason run() {
    for (const auto& [point, measurement] : plan_.resumed) {
      if (room() == 0 || ledger_.is_taken(point)) continue;
      subject_.admit(point);
      record(point, measurement);
      start_ -= measurement.cost;
    }
    run_.resumed = run_.trials.size();
    mark_ = monotonic_time();
    while (static_cast<double>(run_.trials.size()) < ledger_.space().size() ||
           !ledger_.space().is_counted()) {
      if (room() == 0) return StopReason::kBudget;
      if (is_out_of_time()) return StopReason::kTime;
      const std::vector<Point> points = next_points();
      if (points.empty()) {
        return ledger_.random_open_point() ? StopReason::kStagnation : StopReason::kExhausted;
      }
      try_out(points);
    }
    return StopReason::kExhausted;
  }

 private:
  size_t room() const { return static_cast<size_t>(plan_.most_trials) - run_.trials.size(); }

  double time_used() const {
    return plan_.most_time ? (monotonic_time() - start_) / *plan_.most_time : 0;
  }

  bool is_out_of_time() const { return !run_.trials.empty() && time_used() >= 1; }

  std::vector<Point> next_points() {
    const Seconds start = monotonic_time();
    std::vector<Point> points;
    while (points.size() < std::min(room(), subject_.lookahead())) {
      std::optional<Point> point = next_point();
      if (!point) break;
      points.push_back(std::move(*point));
    }
    run_.search_time += monotonic_time() - start;
    return points;
  }

  std::optional<Point> claim(const Point& point) {
    std::optional<Point> admitted = ledger_.take(point) ? subject_.admit(point) : std::nullopt;
    if (!admitted) return std::nullopt;
    ledger_.take(*admitted);
    return point == plan_.first || plan_.owns(*admitted) ? admitted : std::nullopt;
  }

  std::optional<Point> next_point() {
    if (auto first = plan_.first ? claim(*plan_.first) : std::nullopt) return first;
    for (; !suggested_.empty(); suggested_.pop_front()) {
      if (auto suggestion = claim(suggested_.front())) {
        ++run_.warm_starts;
        return suggestion;
      }
    }
    // A strategy learns nothing from a refusal, so it could spend long among such points.
    constexpr int kMostRefusals = 50;
    for (int refusals = 0;; ++refusals) {
      throw_if_interrupted();
      const bool is_stuck = plan_.strategy.learns && refusals >= kMostRefusals;
      const std::optional<Point> point =
          is_stuck ? ledger_.random_open_point() : strategy_->propose();
      if (!point) return std::nullopt;
      if (auto claimed = claim(*point)) return claimed;
    }
  }

  void try_out(const std::vector<Point>& points) {
    if (run_.resumed > 0 && run_.trials.size() == run_.resumed) plan_.on_resume();
    subject_.prepare(points);
    for (const Point& point : points) {
      if (is_out_of_time()) return;
      Measurement measurement = subject_.measure(point);
      throw_if_interrupted();  // Ctrl-C may be why it failed.
      const Seconds now = monotonic_time();
      measurement.cost = now - std::exchange(mark_, now);
      record(point, measurement);
      const double share =
          static_cast<double>(run_.trials.size()) / static_cast<double>(plan_.most_trials);
      plan_.on_trial(point, measurement, std::max(share, time_used()));
    }
  }

  void record(const Point& point, const Measurement& measurement) {
    const std::optional<double> time = measurement.time_ms();
    ledger_.record(point, time);
    if (time && *time < best_ms_) {
      best_ms_ = *time;
      run_.best = run_.trials.size();
    }
    run_.trials.push_back({ledger_.space().axes().configuration_of(point), measurement});
  }

  Subject& subject_;
  const SearchPlan& plan_;
  TuneRun& run_;
  Ledger ledger_;
  std::unique_ptr<Strategy> strategy_;
  std::deque<Point> suggested_;
  Seconds start_ = monotonic_time();
  Seconds mark_{0};  ///< When the last trial ended.
  double best_ms_ = HUGE_VAL;
};

}  // namespace

int64_t trials_allowed(const Budget& budget, const StrategyKind& strategy, const Space& space) {
  double trials = space.is_counted() ? space.size() : HUGE_VAL;
  if (!budget.is_given() && strategy.name != "exhaustive")
    trials = std::min(trials, kDefaultTrials);
  if (budget.trials) trials = std::min(trials, static_cast<double>(*budget.trials));
  if (budget.share)
    trials = std::min(trials, std::max(1.0, std::round(*budget.share * space.size())));
  if (trials > kMostTrials && !budget.time) {
    throw InputError("a search may have 1,000,000 trials at most; give a --budget within that");
  }
  return static_cast<int64_t>(std::min(trials, kMostTrials));
}

void share_out(Shard shard, Shard round, const Space& space, SearchPlan& plan) {
  plan.owns = [=](const Point& point) {
    auto hash = static_cast<uint64_t>(round.index);
    for (const char16_t choice : point) hash = Random(hash + choice).next();
    return shard.has(hash);
  };
  if (plan.most_time) *plan.most_time /= static_cast<double>(round.count);
  // The parts of the space differ in size, so one that is tried whole is not counted out.
  if (space.is_counted() && static_cast<double>(plan.most_trials) >= space.size()) return;
  const int64_t made = plan.resumed.empty() && plan.first ? 1 : std::ssize(plan.resumed);
  const int64_t goal = (plan.most_trials * (round.index + 1) + round.count - 1) / round.count;
  const int64_t left = std::max<int64_t>(0, goal - made);
  plan.most_trials = made + left / shard.count + (shard.index < left % shard.count ? 1 : 0);
}

void search(const Space& space, Subject& subject, const SearchPlan& plan, TuneRun& run) {
  run.strategy = plan.strategy.name;
  try {
    run.stop = Searcher(space, subject, plan, run).run();
  } catch (const Interrupted&) {
    run.stop = StopReason::kInterrupted;
  }
}

TuneRun run_in(const Space& space) {
  return {.parameters = space.axes().parameters(),
          .combinations = space.axes().combinations(),
          .configurations = space.size(),
          .is_counted = space.is_counted(),
          .stop = StopReason::kDryRun};
}

}  // namespace opgauge::tune
