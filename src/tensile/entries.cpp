#include "tensile/entries.h"

#include <algorithm>
#include <cmath>

#include "base/arithmetic.h"

namespace opgauge::tensile {
namespace {

struct Breadth {
  size_t kernels;
  size_t splits;
  double slowest;  ///< The modelled time of another count of splits, over the best.
};

constexpr Breadth kShort{4, 2, 1.15};
constexpr Breadth kWide{10, 4, 1.5};

/// The shipped winners go deeper with a smaller tile, a longer K and both operands along K.
double usual_depth(const ProblemType& type, MacroTile tile, int64_t k) {
  const double bytes = bytes_of(type.input);
  const double along_k = type.is_k_major(0) && type.is_k_major(1) ? 1.4 : 1;
  return 150 * along_k * std::pow(std::clamp(static_cast<double>(k) * bytes, 64.0, 8192.0), 0.25) /
         std::pow(tile.m + tile.n, 0.4) / bytes;
}

/// Each unit is as unlikely as twice or half the usual depth.
double unlikeliness(const Kernel& kernel, double depth, int lsu) {
  return std::abs(std::log2(kernel.depth_u / depth)) + (kernel.one_lds_buffer ? 0 : 0.4) +
         (kernel.arch_vgpr ? 1.2 : 0) + (kernel.is_padded ? 0 : 1) + (kernel.lsu == lsu ? 0 : 0.6);
}

std::vector<Estimate> likely_splits(const Candidate& candidate, const TimeModel& model,
                                    const Breadth& breadth) {
  std::vector<Estimate> splits = model.by_splits(*candidate.shape, candidate.estimate.lsu);
  splits.resize(std::min(splits.size(), breadth.splits));
  std::erase_if(splits, [&](const Estimate& one) {
    return one.cycles > breadth.slowest * candidate.estimate.cycles;
  });
  return splits;
}

}  // namespace

KernelOutline Entry::outline() const {
  const Kernel& kernel = fitted->kernel;
  return {kernel.mi, kernel.depth_u, kernel.stream_k ? 0 : gsu, kernel.lsu,
          kernel.stream_k ? kStreamKMode : 0};
}

std::vector<Entry> entries_of(const Candidate& candidate, const GemmSize& size,
                              const Catalog& catalog, const Settings& settings) {
  const Breadth& breadth = settings.has_wide_lists() ? kWide : kShort;
  const int64_t k = ceil_div(size.k, candidate.estimate.splits);
  const double depth =
      std::min(usual_depth(catalog.type, candidate.tile->tile, k), static_cast<double>(k));
  std::vector<std::pair<double, const FittedKernel*>> kernels;
  kernels.reserve(candidate.shape->kernels.size());
  for (const FittedKernel& one : candidate.shape->kernels) {
    kernels.emplace_back(unlikeliness(one.kernel, depth, candidate.estimate.lsu), &one);
  }
  std::ranges::sort(kernels);
  // The first stands for the candidate, so it has the LSU that was modelled.
  const auto first = std::ranges::find(kernels, candidate.estimate.lsu,
                                       [](const auto& one) { return one.second->kernel.lsu; });
  std::rotate(kernels.begin(), first, first + 1);
  kernels.resize(std::min(kernels.size(), breadth.kernels));

  const std::vector<Estimate> splits =
      catalog.stream_k ? std::vector{Estimate{.cycles = candidate.estimate.cycles}}
                       : likely_splits(candidate, TimeModel(catalog, settings, size), breadth);
  std::vector<Entry> entries;
  for (const auto& [distance, kernel] : kernels) {
    // A pass that K cannot half fill is mostly padding.
    if (kernel->kernel.depth_u > std::max<int64_t>(2 * k, kernels[0].second->kernel.depth_u))
      continue;
    for (const Estimate& split : splits) {
      const double odds = std::exp(std::min(0.0, kernels[0].first - distance)) *
                          std::pow(candidate.estimate.cycles / split.cycles, 4);
      entries.push_back({kernel, split.splits, odds, static_cast<int>(entries.size())});
    }
  }
  return entries;
}

}  // namespace opgauge::tensile
