#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "tune/features.h"
#include "tune/gaussian_process.h"
#include "tune/strategy.h"

// docs/search.md describes the method. Check a change to any number here with bench/search.py.

namespace opgauge::tune {
namespace {

constexpr size_t kOpeningTrials = 12;
constexpr size_t kOpeningChoices = 12;

/// The model's cost grows with the cube of this.
constexpr size_t kMostModelled = 200;

// Where candidates come from.
constexpr size_t kRandomCandidates = 200;
constexpr size_t kParents = 6;
constexpr int kLeaps = 15;
constexpr size_t kMostCandidates = 600;
constexpr int kClimbs = 4;
constexpr size_t kClimbers = 5;

/// One trial in so many changes the best in one parameter, whatever the model thinks of that.
constexpr size_t kLocalPeriod = 6;

/// The logarithm of the odds against each value that is not round, and the trials that halve it.
constexpr double kOddPenalty = 1.2;
constexpr double kPenaltyHalving = 30;

double expected_gain(GaussianProcess::Prediction prediction, double best) {
  constexpr double kCuriosity = 1.1;
  const double deviation = kCuriosity * prediction.deviation;
  const double z = (best - prediction.mean) / deviation;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return deviation * (z * std::erfc(-z / std::numbers::sqrt2) / 2 + density);
}

/// From ascending times, with infinity for failures. Half is the time's logarithm and half its
/// rank's, which spreads the leaders. The slowest all count alike: how slow does not matter.
std::vector<float> targets_of(const std::vector<double>& times) {
  constexpr double kCapQuantile = 0.7;
  constexpr double kRankOffset = 6;
  constexpr float kOptimism = 0.2F;
  const auto worked =
      static_cast<double>(std::ranges::lower_bound(times, HUGE_VAL) - times.begin());
  const double cap = times[static_cast<size_t>(kCapQuantile * (worked - 1))];
  std::vector<float> targets(times.size(), 1);
  for (size_t i = 0; times[i] < cap; ++i) {
    const double by_time = std::log(times[i] / times[0]) / std::log(cap / times[0]);
    const double by_rank =
        std::log1p(static_cast<double>(i) / kRankOffset) / std::log1p(worked / kRankOffset);
    targets[i] = static_cast<float>((by_time + by_rank) / 2);
  }
  // With a plateau of equal bests, they are what stands out.
  for (size_t i = 0; i < times.size() && cap == times[0] && times[i] == cap; ++i) targets[i] = 0;
  const float mean =
      std::reduce(targets.begin(), targets.end()) / static_cast<float>(targets.size());
  for (float& target : targets) target -= mean - kOptimism * (1 - mean);
  return targets;
}

class ModelSearch : public Strategy {
 public:
  explicit ModelSearch(Ledger& ledger)
      : ledger_(ledger),
        seen_(ledger.observations()),
        axes_(ledger.space().axes()),
        features_(axes_),
        model_(features_.groups(), features_.log_weights()) {
    for (size_t axis = 0; axis < axes_.size(); ++axis) {
      if (axes_.choices(axis) > 1) movable_.push_back(axis);
    }
  }

  std::optional<Point> propose() override {
    const std::vector<size_t>& ranking = ledger_.ranking();
    if (seen_.size() < kOpeningTrials || !seen_[ranking[2]].time) return opening();
    fit();
    std::vector<Point> pool;
    if (seen_.size() % kLocalPeriod == 0) {
      add_neighbours(seen_[ranking[0]].point, pool);
      if (const auto best = most_promising(std::exchange(pool, {}), 1); !best.empty())
        return best[0];
    }
    pool = ledger_.space().sample(kRandomCandidates, ledger_.random());
    for (size_t i = 0; i < kParents; ++i) {
      add_neighbours(seen_[ranking[i]].point, pool);
      add_leaps(seen_[ranking[i]].point, pool);
    }
    std::vector<Point> climbers = most_promising(std::move(pool), kClimbers);
    for (int climb = 0; climb < kClimbs; ++climb) {
      std::vector<Point> near;
      for (const Point& climber : climbers) add_neighbours(climber, near);
      const std::vector<Point> higher = most_promising(std::move(near), kClimbers, climbers);
      if (std::exchange(climbers, higher) == higher) break;
    }
    return climbers.empty() ? ledger_.random_open_point() : climbers[0];
  }

 private:
  /// Of a few random points, a round one that is unlike the latest trials.
  std::optional<Point> opening() {
    std::vector<Point> pool = ledger_.space().sample(kOpeningChoices, ledger_.random());
    ledger_.keep_open(pool);
    if (pool.empty()) return ledger_.random_open_point();
    return std::ranges::min(pool, {}, [&](const Point& point) {
      double likeness = 0;
      for (size_t i = seen_.size() - std::min(seen_.size(), kOpeningTrials); i < seen_.size();
           ++i) {
        for (const size_t axis : movable_) {
          if (seen_[i].point[axis] != point[axis]) continue;
          likeness += static_cast<double>(std::min<size_t>(4, axes_.choices(axis)));
        }
      }
      return kOddPenalty * features_.odd_values(point) +
             likeness / static_cast<double>(std::max<size_t>(1, movable_.size()));
    });
  }

  /// Of too many trials, it takes the fastest and an even share of the rest.
  void fit() {
    const std::vector<size_t>& ranking = ledger_.ranking();
    std::vector<Point> points;
    std::vector<double> times;
    const size_t count = std::min(kMostModelled, ranking.size());
    const size_t half = count / 2;
    for (size_t i = 0; i < count; ++i) {
      const size_t place =
          i < half ? i : half + (i - half) * (ranking.size() - half) / (count - half);
      points.push_back(seen_[ranking[place]].point);
      times.push_back(seen_[ranking[place]].time.value_or(HUGE_VAL));
    }
    const std::vector<float> targets = targets_of(times);
    best_ = targets[0];
    model_.set_data(features_.of(points), targets);
    if (seen_.size() >= next_learning_) {
      model_.learn_scales(next_learning_ == 0 ? 15 : 6);
      next_learning_ = seen_.size() + seen_.size() * 15 / 100 + 1;
    }
    model_.fit(ledger_.random());
  }

  void add_neighbours(const Point& centre, std::vector<Point>& pool) {
    constexpr size_t kMostChoicesTried = 24;
    for (const size_t axis : movable_) {
      for (size_t choice = 0; choice < std::min(kMostChoicesTried, axes_.choices(axis)); ++choice) {
        Point& point = pool.emplace_back(centre);
        if (axes_.choices(axis) > kMostChoicesTried) {
          ledger_.mutate(point, axis);
        } else {
          point[axis] = static_cast<char16_t>(choice);
        }
      }
    }
  }

  /// Two changes at once get past a restriction that ties them.
  void add_leaps(const Point& centre, std::vector<Point>& pool) {
    for (int leap = 0; leap < kLeaps; ++leap) {
      Point& point = pool.emplace_back(centre);
      for (int change = 0; change < 2; ++change) {
        ledger_.mutate(point, movable_[ledger_.random().below(std::ssize(movable_))]);
      }
    }
  }

  /// The open points of the pool, and the `holders`, by their expected gain.
  std::vector<Point> most_promising(std::vector<Point> pool, size_t count,
                                    const std::vector<Point>& holders = {}) {
    ledger_.random().shuffle(pool);
    pool.insert(pool.begin(), holders.begin(), holders.end());
    ledger_.keep_open(pool);
    pool.resize(std::min(pool.size(), kMostCandidates));
    if (pool.empty()) return {};
    const std::vector<GaussianProcess::Prediction> predictions = model_.predict(features_.of(pool));
    const double penalty = kOddPenalty / (1 + static_cast<double>(seen_.size()) / kPenaltyHalving);
    std::vector<std::pair<double, size_t>> order;
    order.reserve(pool.size());
    for (size_t i = 0; i < pool.size(); ++i) {
      const double odds = std::exp(-penalty * features_.odd_values(pool[i]));
      order.emplace_back(-odds * expected_gain(predictions[i], best_), i);
    }
    std::vector<Point> best(std::min(count, pool.size()));
    std::ranges::partial_sort(order, order.begin() + std::ssize(best));
    for (size_t i = 0; i < best.size(); ++i) best[i] = std::move(pool[order[i].second]);
    return best;
  }

  Ledger& ledger_;
  const std::vector<Observation>& seen_;
  const Axes& axes_;
  Features features_;
  GaussianProcess model_;
  std::vector<size_t> movable_;
  size_t next_learning_ = 0;
  float best_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_model_search(Ledger& ledger) {
  return std::make_unique<ModelSearch>(ledger);
}

}  // namespace opgauge::tune
