#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "profile/ascend/device.h"

namespace opgauge::ascend {

/// The event in each slot of a record, from a list such as "0x8,0xA".
std::vector<uint32_t> events_in(std::string_view list);

/// A weighted sum of events, or a quotient of two: "8192*49+16384*4a", "55/54". Events are in hex.
class Formula {
 public:
  /// Nothing if one of its events was not collected.
  static std::optional<Formula> over(const std::vector<uint32_t>& events, std::string_view text);

  /// A quotient is 0 where its divisor is.
  double operator()(const Counts& counts) const {
    if (divisor_.empty()) return sum(terms_, counts);
    const double divisor = sum(divisor_, counts);
    return divisor != 0 ? sum(terms_, counts) / divisor : 0;
  }

 private:
  struct Term {
    size_t slot;
    double weight;
  };

  static double sum(const std::vector<Term>& terms, const Counts& counts) {
    double total = 0;
    for (const Term& term : terms) total += term.weight * counts[term.slot];
    return total;
  }

  std::vector<Term> terms_;
  std::vector<Term> divisor_;
};

}  // namespace opgauge::ascend
