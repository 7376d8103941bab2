#include "tensile/time_model.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"

namespace opgauge::tensile {
namespace {

// Bytes a cycle for each CU, and cycles. They are round figures, not measurements.
constexpr double kLoadRate = 32;
constexpr double kStoreRate = 16;
constexpr double kLaunch = 6000;
constexpr double kTileStart = 150;
constexpr double kLocalSum = 200;
constexpr double kSumKernel = 3000;
constexpr double kStreamKFixUp = 1500;

/// The share of the shorter of loading and multiplying that the longer does not hide.
constexpr double kExposed = 0.5;

constexpr std::array kSplits{2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512};

}  // namespace

TimeModel::TimeModel(const Catalog& catalog, const Settings& settings, const GemmSize& size)
    : catalog_(catalog),
      size_(size),
      compute_units_(catalog.platform.gpu.compute_units),
      sum_bytes_(static_cast<double>(size.m * size.n) * static_cast<double>(size.batch) *
                 bytes_of(catalog.type.compute)),
      most_splits_(std::min<int64_t>({settings.most_gsu, size.k / settings.least_k_per_split,
                                      static_cast<int64_t>(kWorkspaceBytes / sum_bytes_)})) {}

template <typename Visit>
void TimeModel::for_each_split(const Shape& shape, int lsu, const Visit& visit) const {
  const ProblemType& type = catalog_.type;
  const MacroTile tile = shape.mi.tile();
  const auto area = static_cast<double>(tile.area());
  const double tiles = static_cast<double>(ceil_div(size_.m, tile.m) * ceil_div(size_.n, tile.n)) *
                       static_cast<double>(size_.batch);
  const double busy_simds = std::min(kSimdsPerCu, shape.mi.wave_count() * lsu);
  const double multiplying = area / shape.multiply_adds_per_cycle * kSimdsPerCu / busy_simds;
  const double loading =
      (tile.m * bytes_of(type.stored[0]) + tile.n * bytes_of(type.stored[1])) / kLoadRate;
  const double step = std::max(multiplying, loading) + kExposed * std::min(multiplying, loading);
  const double partial_store = area * bytes_of(type.compute) / kStoreRate;
  const double start = kTileStart + (lsu > 1 ? kLocalSum : 0);

  const double fill = tiles / compute_units_;
  const double whole =
      start + static_cast<double>(size_.k) * step + area * bytes_of(type.dest) / kStoreRate;
  double cycles = std::ceil(fill) * whole;
  if (catalog_.stream_k && fill > 1) {
    // The last round's work is shared by all CUs, which then add up their parts.
    cycles = std::min(cycles, fill * whole + 2 * partial_store + kStreamKFixUp);
  }
  visit(Estimate{1, lsu, fill, kLaunch + cycles});

  // Beyond a few rounds, a split only adds work; Stream-K has one workgroup for each CU.
  const auto filling = static_cast<int64_t>(1 / fill);
  const int64_t most = std::min({most_splits_, size_.k / (shape.mi.instruction.k * lsu),
                                 catalog_.stream_k ? filling : static_cast<int64_t>(6 / fill)});
  const auto split = [&](int64_t splits) {
    const auto count = static_cast<double>(splits);
    const double part =
        start + static_cast<double>(ceil_div(size_.k, splits)) * step + partial_store;
    const double summing = (catalog_.stream_k ? kStreamKFixUp : kSumKernel) +
                           sum_bytes_ * count / (kLoadRate * compute_units_);
    const double per_cu = tiles * count / compute_units_;
    visit(Estimate{static_cast<int>(splits), lsu, per_cu,
                   kLaunch + std::ceil(per_cu) * part + summing});
  };
  for (const int splits : kSplits) {
    if (splits > most) break;
    split(splits);
  }
  const int64_t last = std::min(filling, most);
  if (last > 1 && !std::ranges::binary_search(kSplits, last)) split(last);
}

Estimate TimeModel::fastest(const Shape& shape) const {
  Estimate best{.cycles = INFINITY};
  for (const int lsu : shape.lsus) {
    for_each_split(shape, lsu, [&](const Estimate& one) {
      if (one.cycles < best.cycles) best = one;
    });
  }
  return best;
}

std::vector<Estimate> TimeModel::by_splits(const Shape& shape, int lsu) const {
  std::vector<Estimate> all;
  for_each_split(shape, lsu, [&](const Estimate& one) { all.push_back(one); });
  std::ranges::sort(all, {}, [](const Estimate& one) { return std::pair(one.cycles, one.splits); });
  return all;
}

double TimeModel::granularity(const Shape& shape, const Estimate& estimate) const {
  const MacroTile tile = shape.mi.tile();
  const auto used = [](int64_t extent, int side) {
    return static_cast<double>(extent) / static_cast<double>(round_up(extent, side));
  };
  const double rounds = std::ceil(estimate.tiles_per_cu);
  const double simds = std::min(1.0, rounds * shape.mi.wave_count() * estimate.lsu / kSimdsPerCu);
  return used(size_.m, tile.m) * used(size_.n, tile.n) * estimate.tiles_per_cu / rounds * simds;
}

}  // namespace opgauge::tensile
