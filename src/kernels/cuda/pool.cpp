#include "kernels/cuda/pool.h"

#include <algorithm>
#include <numeric>

#include "kernels/cuda/pool_tiles.h"
#include "kernels/cuda/program.h"

namespace opgauge::cuda {
namespace {

bool is_whole(const WindowAxis& axis) {
  return axis.window == axis.size && axis.dilation == 1 && axis.pad_left == 0 && axis.out == 1;
}

/// A window over whole rows, or whole slices too, is one over a single long row.
PoolShape flattened(PoolShape s) {
  constexpr int64_t kLongestRow = int64_t{1} << 28;
  require_fit(s.tensor("x", s.in_type, s.n, s.c, &WindowAxis::size).shape);
  require_fit(s.tensor("y", s.out_type, s.n, s.c, &WindowAxis::out).shape);
  for (WindowAxis* outer : {&s.h, &s.d}) {
    const int64_t size = s.w.size * outer->size;
    if (!is_whole(s.w) || !is_whole(*outer) || size > kLongestRow) break;
    s.w = {.size = size, .window = size, .stride = size};
    *outer = {};
  }
  return s;
}

std::string list_of_bounds(const WindowAxis& a) {
  return list_of({a.size, a.window, a.stride, a.dilation, a.pad_left, a.pad_right, a.out});
}

/// How a thread goes through its windows.
struct Scan {
  int64_t line_width;  ///< Of the vectors in which it reads whole rows. 0 goes tap by tap.
  int64_t unrolled;
};

Scan scan_for(const PoolShape& s, const PoolTiles& t) {
  constexpr int64_t kLongestLine = 48;
  constexpr int64_t kMostLoads = 36;  // In the unrolled loop, whose values may all be in registers.
  constexpr int64_t kForAddresses = 40;
  const int64_t registers = std::min<int64_t>(256, kRegisters / t.threads()) - kForAddresses;
  const int64_t most_values = registers * 4 / size_of(sum_type_of(s.compute_type));
  const auto unrolled = [&](int64_t trips, int64_t loads, int64_t values) {
    const int64_t most = std::min(kMostLoads / loads, most_values / values) / t.repeats();
    // A loop that remains needs registers of its own.
    return most >= trips ? trips : std::max<int64_t>(most / 2, 1);
  };
  const int64_t line = (t.m.thread - 1) * s.w.stride + s.w.span();
  if (!s.channels_last && t.sharers() == 1 && line <= kLongestLine) {
    int64_t width =
        std::gcd(std::gcd(s.w.size, t.m.thread * s.w.stride), kWidestAccess / size_of(s.in_type));
    while (width > 1 && s.w.pad_left % width + width > line) width /= 2;
    // A line's values serve several windows, so they stay longer and count twice.
    return {width, unrolled(s.d.window * s.h.window, ceil_div(line, width), 2 * line)};
  }
  const int64_t taps = t.n.block / t.sharers();
  return {0, unrolled(ceil_div(s.taps(), t.n.block), s.channels_last ? taps : taps * t.m.thread,
                      taps * t.m.thread)};
}

}  // namespace

std::vector<Instance> pool_instances(DType dtype) {
  std::vector<Instance> instances;
  for (const PoolTiles& tiles : named_pool_tiles(dtype)) instances.push_back(tiles.instance());
  return instances;
}

Family pool_family(const KernelRequest& request, const PoolShape& shape) {
  Family family;
  family.chosen = choose_pool_tiles(request, flattened(shape)).instance().parameters;
  for (const PoolTiles& tiles : named_pool_tiles(request.dtype)) {
    if (suits(tiles, shape)) family.instances.push_back(tiles.instance());
  }
  return family;
}

Launch pool_launch(const KernelRequest& request, const PoolShape& shape) {
  const PoolShape s = flattened(shape);
  const PoolTiles t = choose_pool_tiles(request, s);
  const Scan scan = scan_for(s, t);
  const int64_t outputs = s.n * s.c * s.out_plane();
  // A place is worked out for taps in the padding too.
  const int64_t reach = s.n * s.c * s.plane() + std::max(s.w.overhang(), int64_t{0});
  Launch launch = launch_of("pool", request, ceil_div(outputs, t.m.block), t.threads(),
                            std::max({reach, outputs, s.taps()}));
  launch.parameters = t.instance().parameters;
  launch.shared_bytes = t.shared_bytes();

  Settings& macros = launch.program.macros;
  macros.merge(settings_of({{"OUTPUTS", outputs},
                            {"CHANNELS", s.c},
                            {"CHANNELS_LAST", s.channels_last ? 1 : 0},
                            {"REDUCE", static_cast<int>(s.reduce)},
                            {"INDEX_BASE", static_cast<int>(s.index)},
                            {"PROPAGATES_NAN", s.propagates_nan ? 1 : 0},
                            {"COUNTS_PADDING", s.count_include_pad ? 1 : 0},
                            {"BLOCK_M", t.m.block},
                            {"BLOCK_N", t.n.block},
                            {"WARPS_M", t.m.warps},
                            {"WARPS_N", t.n.warps},
                            {"LANES_M", t.lanes_m()},
                            {"LANES_N", t.lanes_n()},
                            {"THREAD_M", t.m.thread},
                            {"THREAD_N", t.n.thread},
                            {"LINE_WIDTH", scan.line_width},
                            {"UNROLLED", scan.unrolled}}));
  macros["INPUT"] = info(s.in_type).name;
  macros["OUTPUT"] = info(s.out_type).name;
  macros["OUTPUT_INDEX"] = info(s.index_type).name;
  macros["COMPUTE"] = info(sum_type_of(s.compute_type)).name;
  macros["AXIS_D"] = list_of_bounds(s.d);
  macros["AXIS_H"] = list_of_bounds(s.h);
  macros["AXIS_W"] = list_of_bounds(s.w);
  return launch;
}

}  // namespace opgauge::cuda
