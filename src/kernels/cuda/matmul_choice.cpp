#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "base/arithmetic.h"
#include "base/error.h"
#include "kernels/cuda/matmul_plan.h"
#include "kernels/cuda/program.h"

namespace opgauge::cuda {
namespace {

// A multiprocessor, in cycles and in bytes per cycle. These are round figures from data sheets and
// the literature, and were not fitted to any timing.
constexpr double kLatency = 600;
constexpr double kBlockStart = 100;
constexpr double kBarrier = 50;
constexpr double kSharedRate = 128;
constexpr double kCacheRate = 32;
constexpr double kMemoryRate = 12;

/// The cycles that one step of one block keeps a multiprocessor busy.
double busy_per_step(const MatmulPlan& plan) {
  const MatmulTiles& t = plan.tiles;
  const double size = size_of(plan.dtype);
  const bool has_tensor_cores = plan.method().has_tensor_cores;
  const double rate = has_tensor_cores ? 1024 : plan.card.capability == 80 ? 64 : 128;
  const double read = (t.warp_m() + t.warp_n()) * t.block_k * size * (has_tensor_cores ? 1 : 2) *
                      t.warps_m * t.warps_n;
  const double fetched =
      (std::min(t.block_m, plan.shape.m) + std::min(t.block_n, plan.shape.n)) * t.block_k * size;
  const double arithmetic = t.block_m * t.block_n * t.block_k / rate;
  const double moving = std::max((read + plan.stage_bytes()) / kSharedRate, fetched / kCacheRate);
  return std::max(arithmetic, moving) + std::min(arithmetic, moving) / 4;
}

/// The cycles that one step takes, however idle the multiprocessor is.
double latency_per_step(const MatmulPlan& plan) {
  const MatmulTiles& t = plan.tiles;
  const int64_t narrowest = std::min(plan.width(plan.shape.lda()), plan.width(plan.shape.ldb()));
  if (narrowest * size_of(plan.dtype) < 4) {
    const int64_t passes = ceil_div(plan.stage_bytes(), t.threads() * kWidestAccess);
    return kLatency * ceil_div(passes, 4);
  }
  const double idle_schedulers = std::max(1.0, 4.0 / (t.warps_m * t.warps_n));
  return std::max(kLatency / (t.stages - 1), kBarrier + busy_per_step(plan) * idle_schedulers);
}

double cycles_of(const MatmulPlan& plan) {
  const MatmulShape& s = plan.shape;
  const Partition<int64_t> p = plan.partition();
  const int64_t multiprocessors = plan.card.multiprocessors;
  const int64_t whole = p.tiles - p.shared_tiles;
  const int64_t shared_steps = p.sharers > 0 ? ceil_div(p.shared_tiles * p.steps, p.sharers) : 0;
  const auto in_turn = [&](int64_t at_once, double each_step, double each_block) {
    return ceil_div(p.sharers, at_once) * (shared_steps * each_step + each_block) +
           ceil_div(whole, at_once) * (p.steps * each_step + each_block);
  };
  const double sums = plan.tiles.block_m * plan.tiles.block_n;
  const double storing = sums * size_of(plan.dtype) / kCacheRate;
  const int64_t resident = multiprocessors * plan.resident_blocks();
  const double busy = in_turn(multiprocessors, busy_per_step(plan), kBlockStart + storing);
  const double waiting = in_turn(resident, latency_per_step(plan), storing);
  const double memory = static_cast<double>(s.batch) * (s.m * s.k + s.k * s.n + s.m * s.n) *
                        size_of(plan.dtype) / (kMemoryRate * multiprocessors);
  double cycles = std::max({busy, waiting, memory}) + busy / 8 + in_turn(resident, 0, kLatency);
  // Blocks that are at different depths share less of the cache.
  if (p.crosses_tiles()) cycles += shared_steps * busy_per_step(plan) * plan.stream_k / 16;
  if (p.sharers > 0) {
    const double parts = ceil_div(p.sharers, p.shared_tiles) + (p.crosses_tiles() ? 2 : 0);
    const double moving = sums * 4 / kCacheRate;
    cycles += 3 * kLatency + ceil_div(p.sharers, multiprocessors) * moving +
              parts * std::max(moving, kLatency / 8);
  }
  return cycles;
}

struct Given {
  std::optional<int64_t> block_m;
  std::optional<int64_t> block_n;
  std::optional<int64_t> warps_m;
  std::optional<int64_t> warps_n;
  std::optional<int64_t> block_k;
  std::optional<int64_t> stages;
  std::optional<int64_t> group;
  std::optional<int64_t> split_k;
  std::optional<int64_t> stream_k;
};

Given read_given(const KernelRequest& request) {
  const MatmulMethod& method = MatmulMethod::of(request.dtype);
  SettingsReader reader(request.parameters);
  const Given given{read_power_of_two(reader, "block_m", method.least_warp_m, 512),
                    read_power_of_two(reader, "block_n", method.least_warp_n, 512),
                    read_power_of_two(reader, "warps_m", 1, 16),
                    read_power_of_two(reader, "warps_n", 1, 16),
                    read_power_of_two(reader, "block_k", method.least_block_k, method.most_block_k),
                    reader.integer("stages", 2, 8),
                    reader.integer("group", 1, 1024),
                    reader.integer("split_k", 1, 1024),
                    reader.integer("stream_k", 0, 16)};
  reader.reject_unknown("parameter");
  if (given.split_k > 1 && given.stream_k > 0) {
    throw InputError("split_k and stream_k are two ways to share K; give one of them");
  }
  return given;
}

/// Named tiles with what is given in their place, and the rest cut to the problem and the card.
MatmulPlan fitted(const KernelRequest& request, const MatmulShape& shape, const MatmulTiles& named,
                  const Given& given) {
  MatmulPlan plan{request.card,
                  shape,
                  request.dtype,
                  request.alignment,
                  {given.block_m.value_or(named.block_m), given.block_n.value_or(named.block_n),
                   given.warps_m.value_or(named.warps_m), given.warps_n.value_or(named.warps_n),
                   given.block_k.value_or(named.block_k), given.stages.value_or(named.stages)},
                  given.group.value_or(8)};
  MatmulTiles& t = plan.tiles;
  while (!given.block_k && t.block_k > plan.method().least_block_k &&
         (t.block_k / 2 >= shape.k ||
          given.stages.value_or(3) * plan.stage_bytes() > request.card.shared_bytes)) {
    t.block_k /= 2;
  }
  if (!given.stages) {
    t.stages = std::clamp<int64_t>(request.card.shared_bytes / plan.stage_bytes(), 2,
                                   std::min(t.stages, plan.steps() + 1));
  }
  return plan;
}

/// The plan with each way of sharing K that the request leaves open.
std::vector<MatmulPlan> schedules_of(MatmulPlan plan, const Given& given) {
  plan.split_k = given.split_k.value_or(1);
  plan.stream_k = given.stream_k.value_or(0);
  std::vector<MatmulPlan> plans{plan};
  if (plan.split_k > 1 || plan.stream_k > 0 || !plan.objection().empty()) return plans;
  for (const int64_t parts : {2, 3, 4, 6, 8, 12, 16, 32, 64, 128, 256}) {
    if (!given.split_k && parts <= plan.steps()) plans.emplace_back(plan).split_k = parts;
  }
  if (!given.stream_k) plans.emplace_back(plan).stream_k = plan.resident_blocks();
  return plans;
}

int changes(const MatmulTiles& from, const MatmulTiles& to) {
  const auto differs = [&](int64_t MatmulTiles::* member) {
    return from.*member != to.*member ? 1 : 0;
  };
  return differs(&MatmulTiles::block_m) + differs(&MatmulTiles::block_n) +
         differs(&MatmulTiles::warps_m) + differs(&MatmulTiles::warps_n);
}

}  // namespace

MatmulPlan choose_matmul_plan(const KernelRequest& request, const MatmulShape& shape) {
  require_fit({shape.batch, shape.m, shape.k});
  require_fit({shape.batch, shape.k, shape.n});
  require_fit({shape.batch, shape.m, shape.n});
  const Given given = read_given(request);

  // One that can run; then the nearest to an instance; then the quickest.
  std::vector<MatmulPlan> plans;
  std::vector<std::tuple<bool, int, double>> ranks;
  for (const MatmulTiles& named : MatmulMethod::of(request.dtype).named) {
    for (const MatmulPlan& plan : schedules_of(fitted(request, shape, named, given), given)) {
      const bool fails = !plan.objection().empty();
      plans.push_back(plan);
      ranks.emplace_back(fails, changes(named, plan.tiles), fails ? 0 : cycles_of(plan));
    }
  }
  const MatmulPlan best = plans[std::ranges::min_element(ranks) - ranks.begin()];
  if (const std::string objection = best.objection(); !objection.empty()) {
    throw InputError(fmt::format("matmul cannot run with {}: {}",
                                 format_settings(best.parameters()), objection));
  }
  return best;
}

}  // namespace opgauge::cuda
