#pragma once

#include <string_view>
#include <vector>

#include "tensile/catalog.h"

namespace opgauge::tensile {

/// The fork parameters that cannot make a kernel too large, so that every combination of them can
/// be tried with every entry of the group.
class ForkLists {
 public:
  struct List {
    std::string_view name;
    std::vector<int> values;  ///< The likeliest first.
  };

  ForkLists() = default;

  /// The short ones for a size.
  ForkLists(const Catalog& catalog, const GemmSize& size);

  const std::vector<List>& lists() const { return lists_; }
  int64_t combinations() const;

  /// Those that `merge` would give.
  int64_t combinations_with(const ForkLists& other) const;
  void merge(const ForkLists& other);

  /// Adds the values of the genetic search, as far as `most` combinations.
  void widen(const Catalog& catalog, int64_t most);

  /// Drops the least likely values, down to `most` combinations or one.
  void narrow(int64_t most);

 private:
  std::vector<List> lists_;
};

}  // namespace opgauge::tensile
