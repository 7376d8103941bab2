#include "kernels/cuda/pool_tiles.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/error.h"
#include "kernels/cuda/program.h"

namespace opgauge::cuda {
namespace {

constexpr int64_t kMostPerThread = 32;  // Outputs, or taps in one trip.

int64_t widest_for(DType dtype) { return kWidestAccess / size_of(dtype); }

/// The outputs that are neighbours in memory and share a pixel or a row.
int64_t run_of(const PoolShape& s) { return s.channels_last ? s.c : s.w.out; }

PoolTiles tiles_of(int64_t thread_m, int64_t repeats, int64_t lanes_n, int64_t warps_n) {
  const int64_t warps_m = warps_n == 1 ? 4 : 1;
  const int64_t warp_m = kWarpSize / lanes_n * thread_m;
  return {{warps_m * warp_m * repeats, warps_m, warp_m, thread_m},
          {warps_n * lanes_n, warps_n, lanes_n, 1}};
}

/// Each thread has whole windows.
PoolTiles whole(int64_t thread_m, bool repeats) {
  return tiles_of(thread_m, !repeats ? 1 : thread_m < 4 ? 4 : 2, 1, 1);
}

// Threads share a window. With channels first they are lanes, which read along its rows; with
// channels last they are warps, whose lanes read along the channels.
PoolTiles along_rows(int64_t sharers) {
  const int64_t lanes = std::min<int64_t>(sharers, kWarpSize);
  return tiles_of(1, 1, lanes, sharers / lanes);
}
PoolTiles along_channels(int64_t thread_m, int64_t sharers) {
  const int64_t warps = std::min<int64_t>(sharers, 8);
  return tiles_of(thread_m, 1, sharers / warps, warps);
}

/// A window is shared where there are fewer than `enough` threads' outputs, or where a thread on
/// its own would read a long row while its neighbours read elsewhere.
std::optional<PoolTiles> sharing_tiles(const PoolShape& s, int64_t thread_m, int64_t enough) {
  if (s.taps() < 16) return std::nullopt;
  const int64_t outputs = s.n * s.c * s.out_plane();
  if (s.channels_last) {
    if (outputs / thread_m >= enough) return std::nullopt;
    if (thread_m < widest_for(s.in_type)) return along_channels(1, 8);
    return along_channels(thread_m, s.taps() >= 32 && 4 * outputs / thread_m < enough ? 32 : 4);
  }
  const bool is_scattered = std::min(s.w.window, s.w.stride) * size_of(s.in_type) > 32;
  if (!is_scattered && outputs >= enough) return std::nullopt;
  if (s.taps() >= 2048 && outputs * kWarpSize < 4 * enough) return along_rows(256);
  return along_rows(s.taps() >= 256 ? kWarpSize : 8);
}

PoolTiles default_tiles(const Card& card, const PoolShape& s) {
  const int64_t size = size_of(s.in_type);
  const int64_t enough = int64_t{256} * card.multiprocessors;
  int64_t thread_m = std::gcd(run_of(s), widest_for(s.in_type));
  if (const auto sharing = sharing_tiles(s, thread_m, enough)) return *sharing;
  while (!s.channels_last && thread_m > 1 && thread_m * s.w.stride * size > 32) thread_m /= 2;
  // Each thread should have 64 bytes on their way, once the card is full.
  const int64_t threads = s.n * s.c * s.out_plane() / thread_m;
  return whole(thread_m, s.taps() < 64 / (thread_m * size) && threads > 16 * enough);
}

[[noreturn]] void refuse(const PoolTiles& tiles, const std::string& reason) {
  throw InputError(
      fmt::format("the block shape {} cannot run: {}", tiles.instance().tiles, reason));
}

void check_warp(const PoolTiles& t) {
  if (t.m.thread > t.m.warp || t.n.thread > t.n.warp) {
    refuse(t, "the thread tile must divide the warp tile");
  }
  const int64_t along_m = t.m.warp / t.m.thread;
  const int64_t along_n = t.n.warp / t.n.thread;
  if (along_m * along_n < kWarpSize || std::min(along_m, along_n) > kWarpSize) {
    refuse(t, "the warp tile must hold 32 thread tiles or more, and at most 32 on one of its axes");
  }
}

void check_block(const PoolTiles& t, const PoolShape& s, const Card& card) {
  if (t.threads() > kMostThreads) refuse(t, "a block has at most 32 warps");
  if (t.repeats() < 1 || t.n.block < t.sharers() * t.n.thread) {
    refuse(t, "the block tile is smaller than what its warps cover");
  }
  if (t.repeats() * t.m.thread > kMostPerThread || t.n.block / t.sharers() > kMostPerThread) {
    refuse(t, fmt::format("a thread takes at most {} of the block tile's outputs, and as many taps",
                          kMostPerThread));
  }
  if (t.shared_bytes() > card.shared_bytes) refuse(t, "it needs too much shared memory");
  if (run_of(s) % t.m.thread != 0) {
    refuse(t, fmt::format("thread_m must divide the {} {}", run_of(s),
                          s.channels_last ? "channels" : "outputs of a row"));
  }
}

}  // namespace

int64_t PoolTiles::lanes_m() const {
  const int64_t along_m = m.warp / m.thread;
  const int64_t along_n = n.warp / n.thread;
  return along_m > along_n ? kWarpSize / along_n : along_m;
}

Instance PoolTiles::instance() const {
  Instance named{"windows"};
  named.tiles = fmt::format("{}x{}_{}x{}_{}x{}_{}x{}", m.block, n.block, m.warps, n.warps, m.warp,
                            n.warp, m.thread, n.thread);
  named.parameters = settings_of({{"block_m", m.block},
                                  {"block_n", n.block},
                                  {"warps_m", m.warps},
                                  {"warps_n", n.warps},
                                  {"warp_m", m.warp},
                                  {"warp_n", n.warp},
                                  {"thread_m", m.thread},
                                  {"thread_n", n.thread}});
  return named;
}

std::vector<PoolTiles> named_pool_tiles(DType dtype) {
  const int64_t widest = widest_for(dtype);
  std::vector<PoolTiles> all;
  for (int64_t thread_m = 1; thread_m <= widest; thread_m *= 2) {
    all.insert(all.end(), {whole(thread_m, false), whole(thread_m, true)});
  }
  all.insert(all.end(),
             {along_rows(8), along_rows(kWarpSize), along_rows(256), along_channels(1, 8),
              along_channels(widest, 4), along_channels(widest, 32)});
  return all;
}

bool suits(const PoolTiles& tiles, const PoolShape& shape) {
  return run_of(shape) % tiles.m.thread == 0 && tiles.sharers() <= shape.taps();
}

PoolTiles choose_pool_tiles(const KernelRequest& request, const PoolShape& shape) {
  constexpr int64_t kLargest = 1 << 15;
  const PoolTiles usual = default_tiles(request.card, shape);
  SettingsReader given(request.parameters);
  const auto read = [&](const char* name, int64_t most, int64_t otherwise) {
    return read_power_of_two(given, name, 1, most).value_or(otherwise);
  };
  PoolTiles t{};
  t.m.thread = read("thread_m", widest_for(shape.in_type), usual.m.thread);
  t.n.thread = read("thread_n", kMostPerThread, usual.n.thread);
  t.n.warp = read("warp_n", kLargest, usual.lanes_n() * t.n.thread);
  t.m.warp = read("warp_m", kLargest,
                  std::max<int64_t>(kWarpSize * t.n.thread / t.n.warp, 1) * t.m.thread);
  t.m.warps = read("warps_m", kMostThreads / kWarpSize, usual.m.warps);
  t.n.warps = read("warps_n", kMostThreads / kWarpSize, usual.n.warps);
  t.m.block = read("block_m", kLargest,
                   t.m.warps * t.m.warp * (t.m.thread == usual.m.thread ? usual.repeats() : 1));
  t.n.block = read("block_n", kLargest, t.n.warps * t.n.warp);
  given.reject_unknown("parameter");
  check_warp(t);
  check_block(t, shape, request.card);
  return t;
}

}  // namespace opgauge::cuda
