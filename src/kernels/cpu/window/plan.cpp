#include "kernels/cpu/window/plan.h"

#include <fmt/core.h>

#include <limits>

#include "base/error.h"
#include "base/text.h"
#include "kernels/cpu/caches.h"

namespace opgauge::cpu {
namespace {

using Path = WindowPlan::Path;

const std::vector<std::string> kPaths{"channels", "planes", "rows", "whole"};

int64_t bytes_of(const WindowJob& job) {
  return job.n * job.c *
         (job.plane() * size_of(job.in_type) + job.out_plane() * size_of(job.out_type));
}

PixelTile tile_of(Path path, size_t tile) {
  if (path == Path::kWhole) return {1, 1};
  if (path == Path::kRows) return {kRowTiles[tile].pixels, 1};
  return path == Path::kChannels ? kPixelTiles[tile] : PixelTile{1, kPlaneTiles[tile]};
}

Settings selecting(Path path, size_t tile) {
  return {{"path", kPaths[static_cast<size_t>(path)]},
          {"pixels", std::to_string(tile_of(path, tile).pixels)},
          {"vectors", std::to_string(tile_of(path, tile).vectors)}};
}

class Planner {
 public:
  Planner(const KernelRequest& request, const WindowJob& job)
      : job_(job),
        family_(family_for(request.kernels, job)),
        lanes_(request.kernels.of(job.sums()).lanes),
        threads_(request.threads),
        given_(request.parameters) {}

  WindowPlan plan() {
    if (job_.has_index() && job_.position_type() == DType::kInt32 &&
        job_.plane() > std::numeric_limits<int32_t>::max()) {
      throw InputError("an index into a plane of 2^31 pixels needs compute_type=float64 here");
    }
    choose_path();
    choose_threads();
    plan_.reads_ahead = given_.flag("prefetch").value_or(outgrows_cache(job_) && !reads_in_order());
    plan_.bypass_cache = given_.flag("stream").value_or(bytes_of(job_) > caches().last);
    choose_blocks();
    choose_tile();
    given_.reject_unknown("parameter");
    return plan_;
  }

  /// The tiles of a path that can run this job.
  std::vector<size_t> tiles(Path path) const {
    const std::array counts{kPixelTiles.size(), kPlaneTiles.size(), kRowTiles.size(), size_t{1}};
    std::vector<size_t> found;
    for (size_t tile = 0; tile < counts[static_cast<size_t>(path)]; ++tile) {
      if (applies(path, tile)) found.push_back(tile);
    }
    return found;
  }

 private:
  bool applies(Path path, size_t tile) const {
    const WindowAxis& w = job_.w;
    if (path == Path::kChannels) return family_.pixels[tile] != nullptr;
    if (path == Path::kRows) {
      const auto [window, stride, pixels] = kRowTiles[tile];
      return family_.rows[tile] != nullptr && w.window == window && w.stride == stride &&
             w.dilation == 1 && w.out >= pixels;
    }
    if (job_.channels_last) return false;
    if (path == Path::kPlanes) {
      return family_.planes[tile] != nullptr && w.stride <= 2 && w.span() <= 4 * w.size &&
             std::min(w.size, w.out) >= lanes_;
    }
    const int64_t real_taps = job_.d.taps(0).size() * job_.h.taps(0).size() * w.taps(0).size();
    return family_.whole_planes != nullptr && job_.out_plane() == 1 && real_taps == job_.plane() &&
           real_taps >= lanes_;
  }

  Path likely_path() const {
    for (const Path path : {Path::kWhole, Path::kPlanes, Path::kRows}) {
      if (!tiles(path).empty()) return path;
    }
    return Path::kChannels;
  }

  void choose_path() {
    const auto chosen = given_.choice("path", kPaths);
    plan_.path = chosen ? static_cast<Path>(*chosen) : likely_path();
    if (tiles(plan_.path).empty()) {
      throw InputError(
          fmt::format("path={} does not apply to this problem; --instances races those that do",
                      kPaths[static_cast<size_t>(plan_.path)]));
    }
  }

  void choose_threads() {
    constexpr double kWorthAThread = 40000;
    const auto per_plane = static_cast<double>(job_.plane()) +
                           static_cast<double>(job_.out_plane()) * static_cast<double>(job_.taps());
    const double work = static_cast<double>(job_.n * job_.c) * per_plane;
    plan_.threads =
        static_cast<int>(given_.integer("threads", 1, threads_)
                             .value_or(std::clamp<double>(work / kWorthAThread, 1, threads_)));
  }

  int64_t pixel_bytes() const { return (job_.channels_last ? job_.c : 1) * size_of(job_.in_type); }

  /// Whether a tile or two take in a whole pixel, so that they read a row nearly in order.
  bool has_short_pixels() const { return pixel_bytes() <= 512; }

  /// Whether each row is a stream that the CPU will follow unasked: long, and read once, in order.
  bool reads_in_order() const {
    constexpr int64_t kPage = 4096;
    return job_.h.window == job_.h.stride && job_.d.window == job_.d.stride &&
           pixel_bytes() * job_.w.size >= kPage && has_short_pixels();
  }

  int64_t input_bytes(int64_t channels, int64_t depth, int64_t height) const {
    return channels * most_reach(job_.d, depth) * most_reach(job_.h, height) * job_.w.size *
           size_of(job_.sums());
  }

  /// Halves a size of the block until `enough` holds or it is down to `step`.
  template <typename Enough>
  static void shrink(int64_t& size, int64_t total, int64_t step, const Enough& enough) {
    while (size > step && !enough()) size = even_block(total, size / 2 / step * step, step);
  }

  void choose_blocks() {
    const bool transposes = !plan_.takes_planes() && !job_.channels_last;
    const bool copies = transposes || job_.in_type != job_.sums() || job_.out_type != job_.sums() ||
                        job_.has_index();
    const int64_t step = plan_.path == Path::kPlanes ? 1 : lanes_;
    int64_t& c = plan_.block_c = job_.c;
    int64_t& d = plan_.block_d = job_.d.out;
    int64_t& h = plan_.block_h = job_.h.out;
    const auto fits_in = [&](int64_t bytes) {
      return [&, bytes] { return input_bytes(c, d, h) <= bytes; };
    };
    if (copies && !job_.channels_last) shrink(c, job_.c, step, fits_in(caches().l1 / 2));
    if (copies || plan_.reads_ahead) {
      const auto fits = fits_in(caches().l2 / (plan_.reads_ahead ? 8 : 4));
      if (!job_.channels_last) shrink(c, job_.c, step, fits);
      shrink(d, job_.d.out, 1, fits);
      shrink(h, job_.h.out, 1, fits);
    }

    const auto shares_evenly = [this] {
      const int64_t blocks = plan_.blocks_of(job_);
      return blocks % plan_.threads == 0 || blocks >= int64_t{16} * plan_.threads;
    };
    if (!job_.channels_last) shrink(c, job_.c, step, shares_evenly);
    shrink(d, job_.d.out, 1, shares_evenly);
    shrink(h, job_.h.out, 1, shares_evenly);
    if (job_.out_plane() == job_.w.out) shrink(c, job_.c, step, shares_evenly);

    const auto size = [&](const char* name, int64_t chosen, int64_t total) {
      return std::min(total, given_.integer(name, 1, kMostElements).value_or(chosen));
    };
    c = std::min(job_.c, round_up(size("block_c", c, job_.c), step));
    d = size("block_d", d, job_.d.out);
    h = size("block_h", h, job_.h.out);
  }

  /// Cycles for one tap of a row, roughly.
  double cost_of(PixelTile tile) const {
    if (plan_.path == Path::kPlanes) {
      return (tile.vectors > 1) == (job_.w.size >= 12 * lanes_) ? 0 : 1;
    }
    if (plan_.path == Path::kRows) {
      return static_cast<double>(ceil_div(job_.w.out, tile.pixels) * (tile.pixels + 3));
    }
    // Memory is read fastest in order, and so pixel by pixel.
    if (outgrows_cache(job_) && job_.channels_last && tile.pixels > (has_short_pixels() ? 1 : 2))
      return std::numeric_limits<double>::max();
    const auto run_cost = [&](int64_t pixels, PixelTile used) {
      const auto cycles = [&](int64_t vectors) {
        const int64_t weights = job_.op == WindowOp::kWeightedSum ? vectors : 0;
        return std::max(4.0, 1.5 + static_cast<double>(used.pixels * vectors + weights) / 2);
      };
      const int64_t whole = plan_.block_c / (used.vectors * lanes_);
      const int64_t rest = ceil_div(plan_.block_c, lanes_) - whole * used.vectors;
      return static_cast<double>(ceil_div(pixels, used.pixels)) *
             (static_cast<double>(whole) * cycles(used.vectors) +
              static_cast<double>(rest) * cycles(1));
    };
    const int64_t edges = ceil_div(job_.w.pad_left, job_.w.stride) +
                          ceil_div(std::max<int64_t>(0, job_.w.overhang()), job_.w.stride);
    const int64_t inner = std::max<int64_t>(1, job_.w.out - edges);
    // Windows side by side that share nothing are read out of order for no gain.
    const bool scatters =
        job_.channels_last && job_.w.stride > 1 && job_.op != WindowOp::kWeightedSum;
    return run_cost(inner, inner >= tile.pixels ? tile : kPixelTiles[0]) *
           (scatters ? 1 + 0.05 * tile.pixels : 1);
  }

  void choose_tile() {
    const auto pixels = given_.integer("pixels", 1, kMostElements);
    const auto vectors = given_.integer("vectors", 1, kMostElements);
    std::vector<size_t> found = tiles(plan_.path);
    std::vector<std::string> choices;
    std::erase_if(found, [&](size_t index) {
      const PixelTile tile = tile_of(plan_.path, index);
      choices.push_back(fmt::format("{} by {}", tile.pixels, tile.vectors));
      return pixels.value_or(tile.pixels) != tile.pixels ||
             vectors.value_or(tile.vectors) != tile.vectors;
    });
    if (found.empty()) {
      throw InputError("pixels by vectors must be one of " + join(choices, ", "));
    }
    plan_.tile =
        std::ranges::min(found, {}, [&](size_t i) { return cost_of(tile_of(plan_.path, i)); });
  }

  const WindowJob& job_;
  const WindowFamily& family_;
  int64_t lanes_;
  int threads_;
  SettingsReader given_;
  WindowPlan plan_;
};

}  // namespace

Settings WindowPlan::as_parameters() const {
  Settings parameters = selecting(path, tile);
  parameters.insert({{"block_c", std::to_string(block_c)},
                     {"block_d", std::to_string(block_d)},
                     {"block_h", std::to_string(block_h)},
                     {"threads", std::to_string(threads)},
                     {"stream", bypass_cache ? "1" : "0"},
                     {"prefetch", reads_ahead ? "1" : "0"}});
  return parameters;
}

bool outgrows_cache(const WindowJob& job) { return bytes_of(job) > caches().last / 3; }

const WindowFamily& family_for(const KernelSet& kernels, const WindowJob& job) {
  return kernels.windows(job.sums()).of(job.op, job.has_index(), job.watches_for_nan());
}

WindowPlan plan_windows(const KernelRequest& request, const WindowJob& job) {
  return Planner(request, job).plan();
}

std::vector<Instance> window_instances(const KernelRequest& request, const WindowJob& job) {
  const int64_t lanes = request.kernels.of(job.sums()).lanes;
  std::vector<Instance> instances;
  for (const Path path : {Path::kWhole, Path::kPlanes, Path::kRows, Path::kChannels}) {
    for (const size_t index : Planner(request, job).tiles(path)) {
      const PixelTile tile = tile_of(path, index);
      instances.push_back({kPaths[static_cast<size_t>(path)], tile.pixels, tile.vectors * lanes,
                           selecting(path, index)});
    }
  }
  return instances;
}

}  // namespace opgauge::cpu
