#include "ops/products.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/vectorized.h"
#include "ops/tolerance.h"

namespace opgauge {
namespace {

using Tile = TiledProducts::Tile;
constexpr int64_t kTile = TiledProducts::kTile;

struct Sums {
  Tile products;
  Tile squares;
};

OPGAUGE_VECTORIZED void accumulate(const Tile& a, const Tile& b, int64_t depth, int64_t columns,
                                   Sums& sums) {
  constexpr int64_t kWidth = 16;
  for (size_t row = 0; row < a.size(); ++row) {
    for (int64_t first = 0; first < columns; first += kWidth) {
      std::array<double, kWidth> products{};
      std::array<double, kWidth> squares{};
      for (int64_t p = 0; p < depth; ++p) {
#pragma omp simd
        for (int64_t j = 0; j < kWidth; ++j) {
          const double term = a[row][p] * b[p][first + j];
          products[j] += term;
          squares[j] += term * term;
        }
      }
      for (int64_t j = 0; j < kWidth; ++j) {
        sums.products[row][first + j] += products[j];
        sums.squares[row][first + j] += squares[j];
      }
    }
  }
}

Range tile_at(int64_t index, int64_t total) {
  return {index * kTile, std::min(total, (index + 1) * kTile)};
}

void compute_tile(const TiledProducts& p, int64_t item, Range rows, Range columns) {
  Tile a(rows.size());
  Tile b(std::min(kTile, p.k));
  Sums sums{Tile(rows.size()), Tile(rows.size())};
  for (int64_t step = 0; step < ceil_div(p.k, kTile); ++step) {
    const Range depth = tile_at(step, p.k);
    p.fill_a(item, rows, depth, a);
    p.fill_b(item, depth, columns, b);
    accumulate(a, b, depth.size(), columns.size(), sums);
  }
  for (int64_t i = 0; i < rows.size(); ++i) {
    for (int64_t j = 0; j < columns.size(); ++j) {
      p.deliver(item, rows.begin + i, columns.begin + j, {sums.products[i][j], sums.squares[i][j]});
    }
  }
}

}  // namespace

Expected ProductSum::expected(int64_t terms, std::optional<double> bias, DType dtype) const {
  ProductSum total = *this;
  if (bias) total.add(*bias);
  double tolerance =
      rounding_tolerance(dtype, total.sum) +
      summation_tolerance(sum_type_of(dtype), terms + (bias ? 1 : 0), total.sum, total.squares);
  // An unfused kernel rounds the product before it adds the bias.
  if (bias) tolerance += rounding_tolerance(dtype, sum);
  return {total.sum, tolerance};
}

void TiledProducts::compute() const {
  const int64_t down = ceil_div(m, kTile);
  const int64_t across = ceil_div(n, kTile);
  parallel_for(items * down * across, [&](int64_t tile) {
    compute_tile(*this, tile / (down * across), tile_at(tile / across % down, m),
                 tile_at(tile % across, n));
  });
}

}  // namespace opgauge
