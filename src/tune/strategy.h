#pragma once

#include <memory>
#include <string_view>

#include "tune/ledger.h"

namespace opgauge::tune {

/// Decides what to try next. The ledger may hold trials that it never proposed, and lack the times
/// of the last few that it did.
class Strategy {
 public:
  virtual ~Strategy() = default;

  /// A point that is not taken. Nothing ends the search.
  virtual std::optional<Point> propose() = 0;
};

struct StrategyKind {
  std::string_view name;
  std::string_view kernel_tuner_name;  ///< Of its like, which is taken too.
  std::unique_ptr<Strategy> (*make)(Ledger&);
  bool learns;  ///< From earlier results too.
};

/// Throws InputError.
const StrategyKind& strategy_named(std::string_view name);

std::unique_ptr<Strategy> make_genetic(Ledger& ledger);
std::unique_ptr<Strategy> make_model_search(Ledger& ledger);

}  // namespace opgauge::tune
