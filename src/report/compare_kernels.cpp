#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/wording.h"
#include "report/compare_parts.h"

namespace opgauge {
namespace {

using Kernel = KernelProfile::Kernel;

/// The three units that were busiest, where the profiler gives their shares.
std::string busiest_units(const Kernel& kernel) {
  std::multimap<double, std::string, std::greater<>> shares;
  for (const auto& [title, value] : kernel.counters) {
    const size_t unit = title.rfind("_ratio");
    if (unit != std::string::npos && value > 0) shares.emplace(value, title.substr(0, unit));
    if (title.find("throughput.avg.pct") != std::string::npos && value > 0)
      shares.emplace(value / 100, title.substr(0, title.find('.')));
  }
  std::vector<std::string> texts;
  for (const auto& [share, name] : shares) {
    if (texts.size() < 3) texts.push_back(fmt::format("{} {}", name, share_text(share)));
  }
  return join(texts, ", ");
}

}  // namespace

Grid kernels_grid(const CaseResult& result) {
  constexpr size_t kShown = 5;
  Grid grid{{{"impl"}, {"kernel"}, {"per call", true}, {"each", true}}};
  for (const ImplementationResult* entry : result.by_rank()) {
    if (!entry->profile) continue;
    const KernelProfile& profile = *entry->profile;
    std::vector<Kernel> kernels = profile.kernels;
    // What ran less often than the implementation was called belongs to its set-up.
    const auto is_setup = [&](const Kernel& kernel) { return kernel.launches < profile.calls; };
    if (!std::ranges::all_of(kernels, is_setup)) std::erase_if(kernels, is_setup);
    for (size_t i = 0; i < std::min(kShown, kernels.size()); ++i) {
      const double per_call =
          static_cast<double>(kernels[i].launches) / static_cast<double>(profile.calls);
      grid.rows.push_back({{i == 0 ? entry->impl : ""},
                           {clipped(kernels[i].name, 48)},
                           {fmt::format("{:.3g}", per_call)},
                           {duration_text(kernels[i].median.count() * 1e9)}});
      if (const std::string units = busiest_units(kernels[i]); !units.empty()) {
        grid.columns.resize(5, {"busiest"});
        grid.rows.back().push_back({units});
      }
    }
    if (kernels.size() > kShown)
      grid.rows.push_back({{}, {fmt::format("and {} more", kernels.size() - kShown), Style::kDim}});
  }
  return grid;
}

}  // namespace opgauge
