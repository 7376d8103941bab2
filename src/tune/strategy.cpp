#include "tune/strategy.h"

#include <array>

#include "base/error.h"
#include "base/text.h"

namespace opgauge::tune {
namespace {

class Exhaustive : public Strategy {
 public:
  explicit Exhaustive(Ledger& ledger) : ledger_(ledger) {
    if (!ledger.space().is_counted()) {
      throw InputError("this space is too large to list; choose another --strategy");
    }
  }

  std::optional<Point> propose() override {
    while (static_cast<double>(next_) < ledger_.space().size()) {
      Point point = ledger_.space().at(next_++);
      if (!ledger_.is_taken(point)) return point;
    }
    return std::nullopt;
  }

 private:
  Ledger& ledger_;
  uint64_t next_ = 0;
};

class AtRandom : public Strategy {
 public:
  explicit AtRandom(Ledger& ledger) : ledger_(ledger) {}

  std::optional<Point> propose() override { return ledger_.random_open_point(); }

 private:
  Ledger& ledger_;
};

template <typename Kind>
std::unique_ptr<Strategy> make(Ledger& ledger) {
  return std::make_unique<Kind>(ledger);
}

constexpr std::array kStrategies{
    StrategyKind{"model", "bayes_opt", make_model_search, true},
    StrategyKind{"genetic", "genetic_algorithm", make_genetic, true},
    StrategyKind{"random", "random_sample", make<AtRandom>, false},
    StrategyKind{"exhaustive", "brute_force", make<Exhaustive>, false},
};

}  // namespace

const StrategyKind& strategy_named(std::string_view name) {
  for (const StrategyKind& kind : kStrategies) {
    if (kind.kernel_tuner_name == lowercase(name)) return kind;
  }
  return kStrategies[position_of("strategy", name, names_of(kStrategies))];
}

}  // namespace opgauge::tune
