#include "tensile/size_grid.h"

#include <algorithm>

#include "base/error.h"

namespace opgauge::tensile {
namespace {

constexpr size_t kMostSizes = 200'000;

struct Point {
  int64_t m;
  int64_t n;
};

/// In rising M and falling N. A prime count has no edge, so it takes the next one's.
std::vector<Point> edge_of(int compute_units, MacroTile tile) {
  std::vector<Point> edge;
  for (int64_t count = compute_units; edge.empty(); ++count) {
    for (int64_t a = 2; a <= count / 2; ++a) {
      if (count % a == 0) edge.push_back({2 * a * tile.m, 2 * (count / a) * tile.n});
    }
  }
  return edge;
}

bool is_inside(Point point, const std::vector<Point>& edge) {
  if (point.n < edge.back().n) return true;
  if (point.n >= edge.front().n) return false;
  const auto below = std::ranges::find_if(edge, [&](Point one) { return one.n <= point.n; });
  const Point above = below[-1];
  return (point.m - above.m) * (above.n - below->n) <= (below->m - above.m) * (above.n - point.n);
}

std::vector<int64_t> axis_of(int density, int64_t largest) {
  struct Stretch {
    int64_t begin;
    int64_t end;
    int64_t step;
  };
  const std::array<Stretch, 7> stretches{{{128, 256, 16},
                                          {256, 512, 32},
                                          {512, 1024, 64},
                                          {1024, 2048, 256},
                                          {2048, 4096, 512},
                                          {4096, 16384, 1024},
                                          {16384, largest + 1, 2048}}};
  std::vector<int64_t> axis{16, 32, 64, 96};
  for (const Stretch& stretch : stretches) {
    for (int64_t at = stretch.begin; at < stretch.end; at += stretch.step * density) {
      axis.push_back(at);
    }
  }
  return axis;
}

bool is_wanted(const GemmSize& size, const Settings& settings) {
  if (size.k > 4096 && size.m > 1024 && size.n > 1024) return false;
  const int64_t width = std::max({size.m, size.n, size.k}) * bytes_of(settings.input);
  return size.k <= settings.deepest_grid_k.value_or(INT64_MAX) &&
         width <= settings.widest_array_bytes.value_or(INT64_MAX);
}

}  // namespace

std::vector<GemmSize> grid_sizes(const Settings& settings, int compute_units) {
  const std::vector<Point> edge = edge_of(compute_units, settings.grid_tile);
  const std::vector<int64_t> axis =
      axis_of(settings.grid_density, std::max(edge.back().m, edge.front().n));
  std::vector<GemmSize> sizes;
  for (const int64_t m : axis) {
    for (const int64_t n : axis) {
      if (!is_inside({m, n}, edge)) continue;
      for (const int64_t k : settings.grid_depths) {
        const GemmSize size{m, n, settings.single_size.batch, k};
        if (is_wanted(size, settings)) sizes.push_back(size);
      }
    }
    if (sizes.size() > kMostSizes) {
      throw InputError("the grid has more than 200,000 sizes; raise GRID_DENSITY");
    }
  }
  if (sizes.empty()) {
    throw InputError(
        "GRID_BOUNDARY_K_LEVELS, K_dim_large_threshold and MaxArrayWidthByte leave no size of the "
        "grid");
  }
  return sizes;
}

}  // namespace opgauge::tensile
