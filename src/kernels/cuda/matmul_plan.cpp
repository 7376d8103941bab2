#include "kernels/cuda/matmul_plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "base/arithmetic.h"
#include "base/text.h"
#include "kernels/cuda/program.h"
#include "tensor/shape.h"

namespace opgauge::cuda {
namespace {

constexpr std::array<MatmulTiles, 12> kMmaTiles{{
    {16, 16, 1, 1, 64, 6},
    {16, 32, 1, 2, 128, 5},
    {16, 64, 1, 4, 128, 4},
    {32, 32, 2, 2, 64, 6},
    {32, 64, 2, 2, 64, 5},
    {64, 32, 2, 2, 64, 5},
    {64, 64, 2, 2, 64, 4},
    {64, 128, 2, 2, 64, 4},
    {128, 64, 2, 2, 64, 4},
    {128, 128, 2, 2, 64, 3},
    {128, 256, 2, 4, 64, 4},
    {256, 128, 4, 2, 64, 4},
}};

constexpr std::array<MatmulTiles, 9> kFmaTiles{{
    {4, 32, 1, 4, 64, 5},
    {8, 64, 1, 4, 32, 5},
    {16, 32, 2, 2, 32, 4},
    {32, 32, 2, 2, 32, 4},
    {32, 64, 2, 2, 32, 4},
    {64, 8, 4, 1, 32, 5},
    {64, 64, 2, 2, 16, 4},
    {64, 128, 2, 2, 16, 4},
    {128, 128, 4, 2, 16, 4},
}};

constexpr MatmulMethod kMma{"mma", true, 16, 16, 32, 128, kMmaTiles};
constexpr MatmulMethod kFma{"fma", false, 4, 8, 8, 64, kFmaTiles};

constexpr int64_t kMostThreadRegisters = 255;
constexpr int64_t kMostScratch = int64_t{1} << 30;

}  // namespace

const MatmulMethod& MatmulMethod::of(DType dtype) { return dtype == DType::kFloat32 ? kFma : kMma; }

Instance MatmulMethod::instance(const MatmulTiles& tiles) const {
  Instance instance{name};
  instance.tiles = fmt::format("{}x{}", tiles.block_m, tiles.block_n);
  instance.parameters = settings_of({{"block_m", tiles.block_m},
                                     {"block_n", tiles.block_n},
                                     {"warps_m", tiles.warps_m},
                                     {"warps_n", tiles.warps_n}});
  return instance;
}

TileOrder<int64_t> MatmulPlan::order() const {
  const int64_t rows = ceil_div(shape.m, tiles.block_m);
  return {rows, ceil_div(shape.n, tiles.block_n), std::min(group, rows)};
}

int64_t MatmulPlan::steps() const { return ceil_div(shape.k, tiles.block_k); }

Partition<int64_t> MatmulPlan::partition() const {
  const int64_t count = shape.batch * order().rows * order().columns;
  const int64_t parts = std::min(split_k, steps());
  if (parts > 1) return {count, steps(), count, count * parts};
  const int64_t wave = stream_k * card.multiprocessors;
  if (wave == 0 || count % wave == 0 || steps() == 1) return {count, steps(), 0, 0};
  // With a full wave among the shared tiles, no tile has more than two parts.
  const int64_t shared = count < wave ? count : wave + count % wave;
  return {count, steps(), shared, std::min(wave, shared * steps())};
}

int64_t MatmulPlan::width(int64_t row) const {
  const int64_t bytes = std::min<int64_t>(alignment, kWidestAccess);
  return std::gcd(row, std::max<int64_t>(bytes / size_of(dtype), 1));
}

int64_t MatmulPlan::stage_bytes() const {
  return (tiles.block_m + tiles.block_n) * tiles.block_k * size_of(dtype);
}

int64_t MatmulPlan::shared_bytes() const {
  return std::max(tiles.stages * stage_bytes(), tiles.block_m * tiles.block_n * size_of(dtype));
}

int64_t MatmulPlan::scratch_bytes() const {
  const Partition<int64_t> p = partition();
  return (p.slots() * tiles.block_m * tiles.block_n + p.shared_tiles) * 4;
}

int64_t MatmulPlan::registers() const {
  constexpr int64_t kForAddresses = 40;
  const int64_t slice = method().has_tensor_cores ? (tiles.warp_m() + tiles.warp_n()) / 4
                                                  : tiles.warp_m() + tiles.warp_n() / 2;
  return tiles.sums() + 2 * slice + kForAddresses;
}

int64_t MatmulPlan::resident_blocks() const {
  constexpr int64_t kReserved = 1024;  // Of shared memory, for each block.
  constexpr int64_t kMost = 16;
  return std::min({(card.shared_bytes + kReserved) / (shared_bytes() + kReserved),
                   kRegisters / (registers() * tiles.threads()), kMost});
}

std::string MatmulPlan::objection() const {
  const MatmulMethod& way = method();
  if (tiles.warp_m() < way.least_warp_m || tiles.warp_n() < way.least_warp_n) {
    return fmt::format("a warp's part of the block must be {}x{} or more", way.least_warp_m,
                       way.least_warp_n);
  }
  if (tiles.threads() > kMostThreads) return "a block has at most 32 warps";
  if (const int64_t most = std::min(kMostThreadRegisters, kRegisters / tiles.threads());
      registers() > most) {
    return fmt::format("a thread would need about {} registers, and can have {}", registers(),
                       most);
  }
  if (shared_bytes() > card.shared_bytes) {
    return fmt::format("it needs {} of shared memory, and the card has {}",
                       format_bytes(shared_bytes()), format_bytes(card.shared_bytes));
  }
  const Partition<int64_t> p = partition();
  if (p.sharers > kMostScratch || scratch_bytes() > kMostScratch) {
    return fmt::format("its partial sums would take more than {}", format_bytes(kMostScratch));
  }
  if (p.sharers > 0 && p.shared_tiles * p.steps > kMostElements / p.sharers) {
    return "K is too deep to be shared among so many blocks";
  }
  return "";
}

Settings MatmulPlan::parameters() const {
  Settings all = method().instance(tiles).parameters;
  all.merge(settings_of({{"block_k", tiles.block_k},
                         {"stages", tiles.stages},
                         {"group", order().group},
                         {"split_k", std::min(split_k, steps())},
                         {"stream_k", partition().sharers > 0 ? stream_k : 0}}));
  return all;
}

}  // namespace opgauge::cuda
