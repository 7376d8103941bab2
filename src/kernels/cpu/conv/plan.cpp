#include "kernels/cpu/conv/plan.h"

#include <fmt/core.h>

#include "base/error.h"

namespace opgauge::cpu {
namespace {

using Path = ConvPlan::Path;

const std::vector<std::string> kPaths{"patches", "merged", "pointwise"};

bool applies(Path path, const ConvShape& s) {
  if (path == Path::kPatches) return true;
  return !s.channels_last && (path == Path::kMerged ? s.n > 1 : is_pointwise(s));
}

Path likely_path(const ConvShape& s, int64_t lanes) {
  // Merging fills the last vector of each small plane and reads the weights once, for one copy of
  // the output.
  const bool planes_are_small = s.out_plane() < 32 * lanes;
  if (applies(Path::kMerged, s) && planes_are_small) return Path::kMerged;
  return applies(Path::kPointwise, s) ? Path::kPointwise : Path::kPatches;
}

MatmulShape product_of(const ConvShape& s, Path path) {
  if (s.channels_last) {
    return {s.n * s.out_plane(), s.k_per_group(), s.depth(), s.groups, false, true};
  }
  const int64_t merged = path == Path::kMerged ? s.n : 1;
  return {s.k_per_group(), merged * s.out_plane(), s.depth(), s.n / merged * s.groups};
}

}  // namespace

Settings ConvPlan::as_parameters() const {
  Settings parameters = tiles.as_parameters();
  parameters["path"] = kPaths[static_cast<size_t>(path)];
  parameters.erase("threads_k");
  return parameters;
}

bool is_pointwise(const ConvShape& s) {
  return s.taps() == 1 && std::ranges::all_of(std::array{s.h, s.w}, [](const WindowAxis& axis) {
           return axis.pad_left == 0 && axis.pad_right == 0 && axis.out == axis.size;
         });
}

ConvPlan plan_conv(const KernelRequest& request, const ConvShape& shape) {
  SettingsReader given(request.parameters);
  const auto chosen = given.choice("path", kPaths);
  const Path path = chosen ? static_cast<Path>(*chosen)
                           : likely_path(shape, request.kernels.of(request.dtype).lanes);
  if (!applies(path, shape)) {
    throw InputError(fmt::format("path={} needs layout=nchw and {}",
                                 kPaths[static_cast<size_t>(path)],
                                 path == Path::kMerged ? "n above 1" : "window=1,stride=1,pad=0"));
  }
  const MatmulShape product = product_of(shape, path);
  const Gathered gathered{shape.channels_last, !shape.channels_last && path != Path::kPointwise,
                          shape.taps()};
  const ConvPlan plan{path, product, plan_tiles(request, product, gathered, given)};
  given.reject_unknown("parameter");
  return plan;
}

std::vector<Instance> conv_instances(const KernelRequest& request, const ConvShape& shape) {
  std::vector<Instance> instances;
  for (const Path path : {Path::kPatches, Path::kMerged, Path::kPointwise}) {
    if (!applies(path, shape)) continue;
    std::ranges::move(tile_instances(request, kPaths[static_cast<size_t>(path)]),
                      std::back_inserter(instances));
  }
  return instances;
}

}  // namespace opgauge::cpu
