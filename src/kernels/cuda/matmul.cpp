#include "kernels/cuda/matmul.h"

#include <algorithm>

#include "kernels/cuda/matmul_plan.h"
#include "kernels/cuda/program.h"

namespace opgauge::cuda {
namespace {

/// Ways to share K. Splitting it pays only while the tiles are too few for the card.
Alternatives schedules_for(const MatmulPlan& plan) {
  const MatmulShape& s = plan.shape;
  const auto schedule = [](int64_t split_k, int64_t stream_k) {
    return settings_of({{"split_k", split_k}, {"stream_k", stream_k}});
  };
  Alternatives schedules{schedule(1, 0), schedule(1, 1), schedule(1, 2)};
  const int64_t most = int64_t{4} * plan.card.multiprocessors * 128 * 128 / (s.batch * s.m * s.n);
  for (const int64_t parts : {2, 3, 4, 8, 16, 32, 64}) {
    if (parts <= std::min(most, s.k / plan.method().least_block_k)) {
      schedules.push_back(schedule(parts, 0));
    }
  }
  const Settings all = plan.parameters();
  const Settings chosen{*all.find("split_k"), *all.find("stream_k")};
  if (std::ranges::find(schedules, chosen) == schedules.end()) schedules.push_back(chosen);
  return schedules;
}

}  // namespace

std::vector<Instance> matmul_instances(DType dtype) {
  const MatmulMethod& method = MatmulMethod::of(dtype);
  std::vector<Instance> instances;
  instances.reserve(method.named.size());
  for (const MatmulTiles& tiles : method.named) instances.push_back(method.instance(tiles));
  return instances;
}

Family matmul_family(const KernelRequest& request, const MatmulShape& shape) {
  const MatmulPlan plan = choose_matmul_plan(request, shape);
  const int64_t least = plan.method().least_block_k;
  Family family;
  family.instances = matmul_instances(request.dtype);
  family.chosen = plan.parameters();
  family.others.push_back(
      alternatives_of("block_k", {least, 2 * least, 4 * least, plan.tiles.block_k}));
  family.others.push_back(alternatives_of("stages", {2, 3, 4, 5, 6, plan.tiles.stages}));
  family.others.push_back(alternatives_of("group", {1, 4, 8, 16, plan.order().group}));
  family.others.push_back(schedules_for(plan));
  return family;
}

Launch matmul_launch(const KernelRequest& request, const MatmulShape& shape) {
  const MatmulPlan plan = choose_matmul_plan(request, shape);
  const MatmulTiles& t = plan.tiles;
  const TileOrder<int64_t> order = plan.order();
  const Partition<int64_t> p = plan.partition();
  // Offsets in the matrices always have 64 bits.
  const int64_t largest =
      std::max({p.tiles * p.steps, p.shared_tiles * p.steps * p.sharers, shape.k});
  Launch launch = launch_of("matmul", request, p.blocks(), t.threads(), largest);
  launch.shared_bytes = plan.shared_bytes();
  launch.scratch_bytes = plan.scratch_bytes();
  launch.parameters = plan.parameters();

  Settings& macros = launch.program.macros;
  macros.merge(settings_of({{"SIZE_M", shape.m},
                            {"SIZE_N", shape.n},
                            {"SIZE_K", shape.k},
                            {"TRANSPOSE_A", shape.transpose_a ? 1 : 0},
                            {"TRANSPOSE_B", shape.transpose_b ? 1 : 0},
                            {"HAS_BIAS", shape.bias ? 1 : 0},
                            {"A_WIDTH", plan.width(shape.lda())},
                            {"B_WIDTH", plan.width(shape.ldb())},
                            {"C_WIDTH", plan.width(shape.n)},
                            {"TENSOR_CORES", plan.method().has_tensor_cores ? 1 : 0},
                            {"BLOCK_M", t.block_m},
                            {"BLOCK_N", t.block_n},
                            {"BLOCK_K", t.block_k},
                            {"WARPS_M", t.warps_m},
                            {"WARPS_N", t.warps_n},
                            {"STAGES", t.stages}}));
  macros["ELEMENT"] = info(request.dtype).name;
  macros["TILE_ORDER"] = list_of({order.rows, order.columns, order.group});
  macros["PARTITION"] = list_of({p.tiles, p.steps, p.shared_tiles, p.sharers});
  return launch;
}

}  // namespace opgauge::cuda
