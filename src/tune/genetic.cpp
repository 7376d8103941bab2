#include <algorithm>
#include <cmath>

#include "tune/strategy.h"

namespace opgauge::tune {
namespace {

constexpr size_t kChildren = 12;
constexpr size_t kElite = 4;
constexpr int kTournament = 3;

/// The search ends after this many generations in a row that gain less than this.
constexpr int kPatience = 10;
constexpr double kLeastGain = 0.001;

/// Every kChildren trials are a generation, whoever proposed them, so a search can resume.
class Genetic : public Strategy {
 public:
  explicit Genetic(Ledger& ledger) : ledger_(ledger) {}

  std::optional<Point> propose() override {
    while (ledger_.observations().size() >= counted_ + kChildren) close_generation();
    if (stagnant_ >= kPatience) return std::nullopt;
    if (population_.empty()) return ledger_.random_open_point();
    // Where all near children are taken or break a restriction, they stray further.
    for (int mutations = 1; mutations <= 8; mutations *= 2) {
      std::vector<Point> children(32);
      std::ranges::generate(children, [&] { return child(mutations); });
      ledger_.keep_open(children);
      if (!children.empty()) return children.front();
    }
    return ledger_.random_open_point();
  }

 private:
  static double cost_of(const Observation& one) { return one.time.value_or(HUGE_VAL); }

  void close_generation() {
    const double best = population_.empty() ? HUGE_VAL : cost_of(population_.front());
    population_.resize(std::min(population_.size(), kElite));
    for (size_t i = 0; i < kChildren; ++i)
      population_.push_back(ledger_.observations()[counted_++]);
    std::erase_if(population_, [](const Observation& one) { return !one.time; });
    std::ranges::sort(population_, {},
                      [](const Observation& one) { return std::pair(cost_of(one), one.point); });
    const bool gained =
        population_.empty() || cost_of(population_.front()) < best * (1 - kLeastGain);
    stagnant_ = gained ? 0 : stagnant_ + 1;
  }

  const Point& tournament_winner() {
    int64_t place = std::ssize(population_);
    for (int i = 0; i < kTournament; ++i) {
      place = std::min(place, ledger_.random().below(std::ssize(population_)));
    }
    return population_[place].point;
  }

  /// Uniform crossover, and so many mutations on average.
  Point child(int mutations) {
    Point point = tournament_winner();
    const Point& other = tournament_winner();
    for (size_t axis = 0; axis < point.size(); ++axis) {
      if (ledger_.random().below(2) == 0) point[axis] = other[axis];
      if (ledger_.random().below(std::ssize(point)) < mutations) ledger_.mutate(point, axis);
    }
    return point;
  }

  Ledger& ledger_;
  std::vector<Observation> population_;  ///< Fastest first.
  size_t counted_ = 0;
  int stagnant_ = 0;
};

}  // namespace

std::unique_ptr<Strategy> make_genetic(Ledger& ledger) { return std::make_unique<Genetic>(ledger); }

}  // namespace opgauge::tune
