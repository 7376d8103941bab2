#pragma once

#include <array>
#include <functional>
#include <optional>
#include <vector>

#include "base/arithmetic.h"
#include "ops/problem.h"

// The reference for sums of products. It shares no code with the kernels.

namespace opgauge {

struct ProductSum {
  double sum = 0;
  double squares = 0;

  void add(double term) {
    sum += term;
    squares += term * term;
  }

  /// The sum of that many terms, and its bias if it has one, as a result of type `dtype`.
  Expected expected(int64_t terms, std::optional<double> bias, DType dtype) const;
};

/// `items` products of an m × k matrix with a k × n one, worked in tiles that stay in the cache.
struct TiledProducts {
  static constexpr int64_t kTile = 64;
  using Tile = std::vector<std::array<double, kTile>>;
  using Fill = std::function<void(int64_t item, Range rows, Range columns, Tile& tile)>;

  int64_t items;
  int64_t m;
  int64_t n;
  int64_t k;
  Fill fill_a;
  Fill fill_b;
  std::function<void(int64_t item, int64_t row, int64_t column, ProductSum sum)> deliver;

  /// Calls all three from several threads at once.
  void compute() const;
};

}  // namespace opgauge
